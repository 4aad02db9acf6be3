# The preregistered replication of Lei, Gelman and Ghitza (2016), with the recodes of their
# appendix's section 3. It has been tested only on simulated stand-ins for the Annenberg files.
title: Turnout and vote in the 2008 election, replicated on the Annenberg surveys
description: >-
  The models of election-2008 on the 2008 National Annenberg Election Survey. Its telephone and
  online samples are fitted separately. Turnout and the 2004 vote have the same respondents in both
  studies, so they are no replication.
extends: [election-2008, parts/election-replication-figures]
replicates: election-2008

files:
  naes08-phone-nat-rcs-data-full.txt:
    credit: &annenberg National Annenberg Election Survey 2008, Annenberg Public Policy Center
    obtain: >-
      The full national rolling cross-section of the 2008 telephone survey, as tab-separated text.
      Register at annenbergpublicpolicycenter.org. It needs RCa03_c to RCa08_c, WFc01_c, WA01_c to
      WA05_c, WB01_c, WC01_c and WC03_c.
  naes08-online-all-waves-data-compact.txt:
    credit: *annenberg
    obtain: >-
      All waves of the 2008 online panel, compact, as tab-separated text. Register at
      annenbergpublicpolicycenter.org. It needs RKEY, RCa01_1, RCa01_2, RCa02_1 to RCa02_4, WFc01_a,
      WA02_a, WA05_a and WC01_a.
  naes08-online-weights.txt:
    credit: *annenberg
    obtain: >-
      The weights of the 2008 online panel, as tab-separated text. Register at
      annenbergpublicpolicycenter.org. It needs RKEY and WT_1 to WT_4.

# These only help to impute income, so they keep the survey's own codes as their levels.
variables:
  sex_code: [1, 2]
  education_code: {levels: [1, 2, 3, 4, 5, 6, 7, 8, 9], ordered: true}
  employment_code: [1, 2, 3, 4, 5, 6, 7, 8, 9]

x-recodes:
  - &no-answer [998, 999]
  # McCain or the Republican is 1, Obama or the Democrat 2. Any other answer is passed over.
  - &choice {map: {1: 1, 2: 0}, missing: [..0, 3..]}
  - &age {cut: [18, 30, 45, 65], missing: *no-answer}
  - &pairs
    map: {1..2: $0-20k, 3..4: $20-40k, 5..6: $40-75k, 7..8: $75-150k, 9..10: $150k+}
    missing: *no-answer

x-states: &states
  file: state-stats.dat
  area: {from: state, drop: National}

outcomes:
  vote-2008:
    note: The 2008 vote comes from the telephone sample of the National Annenberg Election Survey.
    label: McCain's share of the two-party vote, telephone sample
    polls:
      - name: naes-telephone
        file: naes08-phone-nat-rcs-data-full.txt
        separator: "\t"
        columns:
          vote-2008:
            first:
              - {from: RCa08_c, <<: *choice}
              - {from: RCa07_c, <<: *choice}
              - {from: RCa06_c, <<: *choice}
              - {from: RCa05_c, <<: *choice}
              - {from: RCa04_c, <<: *choice}
              - {from: RCa03_c, <<: *choice}
          state: {from: WFc01_c, codes: fips, missing: *no-answer}
          ethnicity:
            cases:
              - {when: {WC03_c: 2}, then: Black}
              - {when: {WC03_c: 5}, then: Hispanic}
              - {when: {WC01_c: 1}, then: Hispanic}
              - {when: {WC03_c: 1}, then: White}
              - {when: {WC03_c: [3, 4, 6, 7]}, then: Other}
              - {when: {WC03_c: *no-answer}, then: null}
          # The question's wording changed on 29 September, so nobody was asked both.
          income:
            first: [{from: WA04_c, <<: *pairs}, {from: WA05_c, <<: *pairs}]
          age: {from: WA02_c, <<: *age}
          sex_code: {from: WA01_c, missing: *no-answer}
          education_code: {from: WA03_c, missing: *no-answer}
          employment_code: {from: WB01_c, missing: *no-answer}

  # Its population, predictors and model repeat those of vote-2008.
  vote-2008-online:
    note: The 2008 vote comes from the online sample of the National Annenberg Election Survey.
    label: McCain's share of the two-party vote, online sample
    polls:
      - name: naes-online
        file: naes08-online-all-waves-data-compact.txt
        separator: "\t"
        id: RKEY
        join: [{file: naes08-online-weights.txt, separator: "\t", on: RKEY}]
        weight: {blank: 1, zero: drop}
        columns:
          vote-2008-online:
            last:
              - {from: RCa01_1, weight: WT_1, <<: *choice}
              - {from: RCa01_2, weight: WT_2, <<: *choice}
              - {from: RCa02_1, weight: WT_1, <<: *choice}
              - {from: RCa02_2, weight: WT_2, <<: *choice}
              - {from: RCa02_3, weight: WT_3, <<: *choice}
              - {from: RCa02_4, weight: WT_4, <<: *choice}
          state: {from: WFc01_a, codes: fips, missing: *no-answer}
          ethnicity:
            from: WC01_a
            map: {1: White, 2: Black, 3: Other, 4: Hispanic, 5: Other}
            missing: *no-answer
          income:
            from: WA05_a
            map: {1..6: $0-20k, 7..10: $20-40k, 11..13: $40-75k, 14..17: $75-150k, 18..19: $150k+}
            missing: *no-answer
          age: {from: WA02_a, <<: *age}
    population:
      - file: mrp.census.rda
        microdata: true
        drop_incomplete: true
        count: weighted2008
        columns:
          state: state
          ethnicity: race
          age: age
          income:
            from: income
            map: {"less than $20,000": $0-20k, "$20,000-$40,000": $20-40k, "$40,000-$75,000": $40-75k,
                  "$75,000-$150,000": $75-150k, "$150,000+": $150k+}
    predictors:
      state_income: {<<: *states, value: inc2007, label: State income}
      previous: {<<: *states, value: rep2004, label: Previous Republican share}
      result: {<<: *states, value: rep2008}
    among: turnout-2008
    calibration: {to: result}
    models:
      main:
        label: Full Bayes
        formula: >
          z(income, 2) * z(state_income, 2) + z(income, 2) * z(previous, 2)
          + (1 | income) + (1 + z(income, 2) | ethnicity) + (1 + z(income, 2) | state)
          + (1 + z(income, 2) | region) + (1 + z(income, 2) | age)
          + (1 | income:ethnicity) + (1 | income:state) + (1 | income:region) + (1 | income:age)
          + (1 | ethnicity:state) + (1 | ethnicity:region) + (1 | ethnicity:age)
          + (1 | state:age) + (1 | region:age)
          + (1 | state:ethnicity:income) + (1 | state:ethnicity:age) + (1 | state:income:age)
          + (1 | ethnicity:income:age)
    estimates:
      - []
      - [state]
      - [state, income]
      - [state, ethnicity, income]
      - {name: minus-telephone, by: [ethnicity, income], minus_outcome: vote-2008}
