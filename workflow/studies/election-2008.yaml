title: Turnout and vote in the 2008 election
description: >-
  The analysis of Lei, Gelman and Ghitza (2016) on the Pew polls and the Current Population Survey.
  Each person counts once, missing predictors are imputed, and vote shares are those of voters.
extends:
  - parts/public-files
  - parts/election-models
  - parts/election-states
  - parts/election-anes  # only its 2004 vote remains
  - parts/election-cps
  - parts/election-figures

outcomes:
  vote-2008:
    note: The 2008 vote comes from registered voters in the Pew Research Center's polls.
    polls:
      - name: pew-2008
        file: pew_research_center_june_elect_wknd_data.dta
        keep: {regist: [1, blank]}
        # Five polls are in the file twice, and some second copies have the wrong state.
        id: [survey, rid]
        repeats: first
        weight: {from: weight, within: survey}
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
          female: {from: sex, map: {1: Male, 2: Female}}
          degree: {from: educ, cut: [1, 3, 4, 6, 7], missing: 9}
