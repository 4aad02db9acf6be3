title: Turnout and vote in the 2008 election, as published
description: >-
  The analysis of Lei, Gelman and Ghitza (2016) as they ran it, for comparison: five Pew polls count
  twice, incomplete rows are dropped, counts are rounded, and vote shares are averaged over adults.
  For estimates to use, run election-2008.
extends: election-2008

# The authors scale the states' predictors over all 52 rows of their table, the nation's included.
x-scales:
  - &income-2004 {centre: 44561.49, sd: 6484.685}
  - &income-2007 {centre: 49842.27, sd: 7403.008}

outcomes:
  turnout-2008:
    standardize: {state_income: *income-2007, previous: {centre: 0.6354307, sd: 0.06344489}}
  turnout-2004:
    standardize: {state_income: *income-2004, previous: {centre: 0.5544417, sd: 0.06441503}}

  vote-2008:
    note: "As published: five of the Pew Research Center's polls count twice, and averages are over adults."
    standardize: {state_income: *income-2007, previous: {centre: 0.5285939, sd: 0.1042765}}
    sampler: {draws: 4000}  # to compare sds with other programs' to within a few percent
    among: null
    imputation: null
    models:
      main: {rounding: true}
      basic: {rounding: true}
      common-slope: {rounding: true}
    figures: &over-adults
      map: {caption: Averages over adults. Each state's total is calibrated to its official result.}
    polls:
      - name: pew-2008
        file: pew_research_center_june_elect_wknd_data.dta
        keep: {regist: [1, blank], educ: 1..7}
        exclude: {marital: blank}
        repeats: all
        weight: {from: weight, rescale: false}
        columns:
          vote-2008:
            first:
              - {from: heat2, map: {1: 1, 2: 0}, missing: 9}
              - {from: heat4, map: {1: 1, 2: 0}, missing: [3, 4, 9]}
          state: {from: state, codes: fips}
          ethnicity:
            cases:
              - {when: {race: 2}, then: Black}
              - {when: {hisp: 1}, then: Hispanic}
              - {when: {hisp: 2, race: 1}, then: White}
              - {when: {hisp: 2, race: [3, 4]}, then: Other}
              - {then: null}
          income: {from: income, cut: [1, 3, 5, 7, 9], missing: 99}
          age: {from: age, cut: [18, 30, 45, 65], missing: 98..}

  vote-2004:
    standardize: {state_income: *income-2004, previous: {centre: 0.5181135, sd: 0.1075764}}
    among: null
    imputation: null
    models:
      main: {rounding: true}
    figures: *over-adults
