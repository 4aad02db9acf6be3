/**
 * Some rows of a sparse matrix, times a vector.
 *
 * @param first, last the rows
 * @param value, column, start the matrix, in compressed rows
 */
vector sparse_rows_times(int first, int last, data vector value, array[] int column,
                         array[] int start, vector x) {
  int from = start[first];
  int to = start[last + 1] - 1;
  array[last - first + 2] int own_start;
  for (j in first : last + 1) {
    own_start[j - first + 1] = start[j] - from + 1;
  }
  return csr_matrix_times_vector(last - first + 1, rows(x), value[from : to], column[from : to],
                                 own_start, x);
}
