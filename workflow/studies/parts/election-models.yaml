# The models of Lei, Gelman and Ghitza (2016). A study adds the polls; election-states.yaml has
# the population and the predictors.
variables:
  state: us-states
  region:
    of: state
    groups:
      Northeast: [CT, DE, MA, MD, ME, NH, NJ, NY, PA, RI, VT, WV]
      Midwest: [IA, IL, IN, KS, MI, MN, MO, ND, NE, OH, SD, WI]
      South: [AL, AR, FL, GA, KY, LA, MS, NC, OK, SC, TN, TX, VA]
      West: [AK, AZ, CA, CO, HI, ID, MT, NM, NV, OR, UT, WA, WY]
      DC: [DC]
  ethnicity: [White, Black, Hispanic, Other]
  income: {levels: [$0-20k, $20-40k, $40-75k, $75-150k, $150k+], ordered: true}
  age: {levels: [18-29, 30-44, 45-64, 65+], ordered: true}

priors: {fixed: "normal(0, 10)", scale: "normal(0, 1)", correlation: lkj(2)}

# Income's levels count from 0. The authors scale it over the 4,080 cells, not over respondents.
standardize:
  income: {centre: 2, sd: 1.414387}

# `previous` is the state's result at the election before: the Republican share for a vote, and the
# turnout for a turnout.
x-larger: &larger >
  z(income, 2) * z(state_income, 2) + z(income, 2) * z(previous, 2)
  + (1 | income) + (1 + z(income, 2) | ethnicity) + (1 + z(income, 2) | state)
  + (1 + z(income, 2) | region) + (1 + z(income, 2) | age)
  + (1 | income:ethnicity) + (1 | income:state) + (1 | income:region) + (1 | income:age)
  + (1 | ethnicity:state) + (1 | ethnicity:region) + (1 | ethnicity:age)
  + (1 | state:age) + (1 | region:age)
  + (1 | state:ethnicity:income) + (1 | state:ethnicity:age) + (1 | state:income:age)
  + (1 | ethnicity:income:age)

x-main: &main
  main: {formula: *larger, label: Full Bayes}

outcomes:
  turnout-2008:
    label: Turnout in 2008
    models: *main
    calibration: {to: result, counts: true}

  turnout-2004:
    label: Turnout in 2004
    models: *main
    calibration: {to: result, counts: true}

  vote-2008:
    label: McCain's share of the two-party vote
    among: turnout-2008
    calibration: {to: result}
    imputation: {count: 10}
    models:
      <<: *main
      basic:
        label: Two-way interactions, without age
        formula: >
          z(income, 2) * z(state_income, 2) + z(income, 2) * z(previous, 2)
          + (1 | income) + (1 + z(income, 2) | ethnicity) + (1 + z(income, 2) | state)
          + (1 + z(income, 2) | region)
          + (1 | income:ethnicity) + (1 | income:state) + (1 | income:region)
          + (1 | ethnicity:state) + (1 | ethnicity:region)
      common-slope:
        label: One income slope for all states
        formula: >
          z(income, 2) + z(state_income, 2) + z(previous, 2)
          + (1 | income) + (1 + z(income, 2) | ethnicity) + (1 | state) + (1 | region)
          + (1 | income:ethnicity) + (1 | ethnicity:state) + (1 | ethnicity:region)
      main-laplace:
        label: Marginal maximum likelihood
        formula: *larger
        method: laplace
      main-laplace-rounded:
        label: Marginal maximum likelihood, rounded counts
        formula: *larger
        method: laplace
        rounding: true

  vote-2004:
    label: Bush's share of the two-party vote
    among: turnout-2004
    calibration: {to: result}
    imputation: {count: 10}
    models: *main
