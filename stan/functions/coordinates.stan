/**
 * How much of its prior sd an effect keeps once the data are seen.
 *
 * @param scale each effect's signed prior sd
 * @param precision each effect's precision under the data alone
 */
vector kept_share(vector scale, data vector precision) {
  return inv_sqrt(1 + square(scale) .* precision);
}

/**
 * Standardised effects, drawn around what the data say of each: non-centred where the data are
 * weak, and centred where they are strong. The log Jacobian is sum(log(kept)).
 *
 * @param pull each effect's precision under the data times its value under the data
 */
vector around_cavity(vector z, vector scale, vector kept, vector pull) {
  return kept .* (kept .* scale .* pull + z);
}
