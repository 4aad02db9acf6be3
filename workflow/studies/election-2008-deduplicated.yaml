title: What the duplicated Pew polls did to the published vote estimates
description: >-
  The 2008 vote as in election-2008-published, with one change: each person counts once.
extends:
  - parts/public-files
  - parts/election-models
  - parts/election-states
replicates: election-2008-published

outcomes:
  turnout-2008: null
  turnout-2004: null
  vote-2004: null
  vote-2008:
    note: The 2008 vote comes from registered voters in the Pew Research Center's polls.
    standardize:
      state_income: {centre: 49842.27, sd: 7403.008}
      previous: {centre: 0.5285939, sd: 0.1042765}
    among: null
    imputation: null
    models:
      main: {rounding: true}
      basic: null
      common-slope: null
      main-laplace: null
      main-laplace-rounded: null
    polls:
      - name: pew-2008
        file: pew_research_center_june_elect_wknd_data.dta
        keep: {regist: [1, blank], educ: 1..7}
        exclude: {marital: blank}
        id: [survey, rid]
        repeats: first  # the one departure from election-2008-published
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
    estimates: [[state], [state, income], [state, ethnicity, income]]
    figures:
      duplicates:
        title: White voters' support for McCain, by income
        caption: A line for each state. The model and the rules for keeping a row are the same.
        parts:
          - &state-lines
            kind: trend
            title: As published, five polls twice
            table: replication/state-ethnicity-income
            value: original
            where: {ethnicity: White}
            x: income
            lines: state
            limits: [0, 1]
          - {<<: *state-lines, title: Each person once, value: replication, beside: true}
