# Vote and turnout in the American National Election Studies of 2004 and 2008.

# No model uses these. They help to impute income.
variables:
  female: [Male, Female]
  degree:
    levels: [Less than high school, High school, Some college, College, Graduate]
    ordered: true
  employment: [Working, Unemployed, Retired, Disabled, Homemaker, Student]

x-recodes:
  - &age {cut: [18, 30, 45, 65], missing: ..0}
  - &sex {map: {1: Male, 2: Female}}
  - &degree
    map: {1..2: Less than high school, 3: High school, 4..5: Some college, 6: College, 7: Graduate}
    missing: ..0
  - &employment
    map: {1: Working, 2..4: Unemployed, 5: Retired, 6: Disabled, 7: Homemaker, 8: Student}
    missing: [..0, 9]

x-2008: &anes-2008
  name: anes-2008
  file: timeseries_2008.rda
  id: V080001
  weight: {from: V080102, zero: drop}  # 0 without a post-election interview
x-2008-columns: &columns-2008
  state: {from: V081201b, codes: fips}
  ethnicity:
    cases:
      - {when: {V081102: [2, 6, 7]}, then: Black}
      - {when: {V081103: 1}, then: Hispanic}
      - {when: {V081102: 1}, then: White}
      - {when: {V081102: [4, 5]}, then: Other}
      - {then: null}
  income: {from: V083248x, cut: [1, 10, 15, 19, 25], missing: ..0}
  age: {from: V083215x, <<: *age}
  female: {from: V081101, <<: *sex}
  degree: {from: V083218x, <<: *degree}
  employment: {from: V083222a, <<: *employment}

x-2004: &anes-2004
  name: anes-2004
  file: timeseries_2004.rda
  id: V040001
  weight: {from: V040102, zero: drop}
x-2004-columns: &columns-2004
  state: {from: V041202, codes: fips}
  ethnicity:
    cases:
      - {when: {V043299: 10..15}, then: Black}
      - {when: {V043304x: 1..3}, then: Hispanic}
      - {when: {V043305: 1}, then: Hispanic}
      - {when: {V043299: 50}, then: White}
      - {when: {V043299: [20..35, 70]}, then: Other}
      - {then: null}
  # Its upper cuts are $70,000 and $120,000.
  income: {from: V043293x, cut: [1, 10, 15, 19, 23], missing: [0, 88, 89]}
  age: {from: V043250, <<: *age}
  female: {from: V041109a, <<: *sex}
  degree: {from: V043254, <<: *degree}
  employment: {from: V043260b, <<: *employment}

outcomes:
  turnout-2008:
    note: >-
      Turnout is from the American National Election Studies. The 2008 census table lacks 4% of
      adults, so calibration to the ballots puts it about 3 points too high.
    polls:
      - <<: *anes-2008
        columns:
          <<: *columns-2008
          turnout-2008: {from: V085036x, map: {1: 1, 0: 0}, missing: -2}
  turnout-2004:
    note: Turnout is from the American National Election Studies.
    polls:
      - <<: *anes-2004
        columns:
          <<: *columns-2004
          turnout-2004: {from: V045018x, map: {1: 1, 2..4: 0}}
  vote-2008:
    note: The 2008 vote comes from the American National Election Studies.
    polls:
      - <<: *anes-2008
        columns:
          <<: *columns-2008
          vote-2008: {from: V085044a, map: {3: 1, 1: 0}, missing: [..0, 7]}
  vote-2004:
    note: The 2004 vote comes from the 811 two-party voters of ANES 2004, not the authors' NAES.
    polls:
      - <<: *anes-2004
        columns:
          <<: *columns-2004
          vote-2004: {from: V045026, map: {3: 1, 1: 0}, missing: [5, 7, 9]}
