# The five models of Shirley and Gelman (2015), section 8. Their model 4 is `main`.
# A study that extends this gives the range of `year`, the polls, the population, and the
# predictors rep_intercept, rep_slope and legality.
variables:
  state: us-states
  year: {range: [1953, 2006], role: time, label: Year}
  black: {levels: [non-Black, Black], label: Race}
  female: {levels: [Male, Female], label: Sex}
  age: {levels: [18-29, 30-44, 45-64, 65+], ordered: true, label: Age}
  degree:
    levels: [Less than high school, High school, Some college, College, Graduate]
    ordered: true
    label: Degree

priors:
  fixed: normal(0, 5)
  scale: student_t(3, 0, 5)

imputation: {count: 4}

outcomes:
  favor:
    label: Support for the death penalty
    comparison:
      models: [model-1, model-2, model-3, main, model-5]
    models:
      model-1:
        label: "1: main effects and state-years"
        formula: >-
          z(black) + z(female) + (1 | age) + (1 | degree)
          + (1 | state) + (1 | year) + (1 | state:year)
      model-2:
        label: "2: adds state trends"
        formula: >-
          z(black) + z(female) + (1 | age) + (1 | degree)
          + ar1(year) + (1 | state:year)
          + z(rep_intercept) + z(legality) + z(year):(z(rep_slope) + z(legality))
          + z(year) + (z(year) || region) + (z(year) || gr(state, by = region))
      model-3:
        label: "3: adds groups by state"
        formula: >-
          ar1(year) + (1 | state:year)
          + z(rep_intercept) + z(legality) + z(year):(z(rep_slope) + z(legality))
          + z(year) * z(black) * z(female)
          + (z(year) * z(black) * z(female) || region)
          + (z(year) * z(black) * z(female) || gr(state, by = region))
          + (1 | age) + (1 | gr(age:region, by = age)) + (1 | gr(age:state, by = age:region))
          + (1 | degree) + (1 | gr(degree:region, by = degree))
          + (1 | gr(degree:state, by = degree:region))
      main:
        label: "4 (main): adds age trends"
        formula: >-
          ar1(year) + (1 | state:year)
          + z(rep_intercept) + z(legality) + z(year):(z(rep_slope) + z(legality))
          + z(year) * z(black) * z(female)
          + (z(year) * z(black) * z(female) || region)
          + (z(year) * z(black) * z(female) || gr(state, by = region))
          + (z(year) || age) + (z(year) || gr(age:region, by = age))
          + (z(year) || gr(age:state, by = age:region))
          + (1 | degree) + (1 | gr(degree:region, by = degree))
          + (1 | gr(degree:state, by = degree:region))
      model-5:
        label: "5: adds race and sex by age and degree"
        formula: >-
          ar1(year) + (1 | state:year)
          + z(rep_intercept) + z(legality) + z(year):(z(rep_slope) + z(legality))
          + z(year) * z(black) * z(female)
          + (z(year) * z(black) * z(female) || region)
          + (z(year) * z(black) * z(female) || gr(state, by = region))
          + (z(year) || age) + (z(year) || gr(age:region, by = age))
          + (z(year) || gr(age:state, by = age:region))
          + (1 | degree) + (1 | gr(degree:region, by = degree))
          + (1 | gr(degree:state, by = degree:region))
          + (1 | female:age) + (1 | female:degree) + (1 | black:age) + (1 | black:degree)
