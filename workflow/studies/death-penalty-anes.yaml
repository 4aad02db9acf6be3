title: Support for the death penalty, 1988-2020
description: >-
  The analysis of Shirley and Gelman (2015) on twelve American National Election Studies. As in the
  paper, survey weights are not used. The population after 2010 is that of the 2010 census.
extends:
  - parts/public-files
  - parts/death-penalty-models
  - parts/death-penalty-figures
  - parts/gallup-toplines-figures

variables:
  year: {range: [1988, 2020]}

x-recodes:
  - &favor {map: {1: 1, 5: 0}, missing: [..0, 3, 8, 9]}  # 3 is "it depends"
  - &sex {map: {1: Male, 2: Female}, missing: [..0, 3]}
  - &race {map: {1: non-Black, 2: Black, 3..7: non-Black}, missing: [..0, 9]}
  - &age {cut: [18, 30, 45, 65], missing: ..0, drop: 17}
  - &degree
    map: {1..2: Less than high school, 3: High school, 4..5: Some college, 6: College, 7: Graduate}
    missing: [..0, 8, 9, 98, 99]
  - &five-degrees
    map: {1: Less than high school, 2: High school, 3: Some college, 4: College, 5: Graduate}
    missing: ..0

outcomes:
  favor:
    note: Respondents are from the American National Election Studies.
    polls:
      - name: anes-1988
        file: timeseries_1988.rda
        id: V880004
        set: {year: 1988}
        columns:
          favor: {from: V880854, <<: *favor}
          state: {from: V880012, codes: icpsr}
          female: {from: V880413, <<: *sex}
          black: {from: V880412, <<: *race}
          age: {from: V880417, <<: *age}
          degree: {from: V880422, <<: *degree}
      - name: anes-1990
        file: timeseries_1990.rda
        id: V900004
        set: {year: 1990}
        columns:
          favor: {from: V900477, <<: *favor}
          state: {from: V900012, codes: icpsr}
          female: {from: V900547, <<: *sex}
          black: {from: V900549, <<: *race}
          age: {from: V900552, <<: *age}
          degree: {from: V900557, <<: *degree}
      - name: anes-1992
        file: timeseries_1992.rda
        id: V923004
        earlier: [{poll: anes-1990, from: V923006, missing: 0}]
        set: {year: 1992}
        columns:
          favor: {from: V925933, <<: *favor}
          state: {from: V923017, codes: icpsr}
          female: {from: V924201, <<: *sex}
          black: {from: V924202, <<: *race}
          age: {from: V923903, <<: *age}
          degree: {from: V923908, <<: *degree}
      - name: anes-1994
        file: timeseries_1994.rda
        id: V940001
        earlier: [{poll: anes-1992, from: V923004, missing: 0}]
        set: {year: 1994}
        columns:
          favor: {from: V941041, <<: *favor}
          state: {from: V940014, codes: fips}
          female: {from: V941434, <<: *sex}
          black: {from: V941435, <<: *race}
          age: {from: V941203, <<: *age}
          degree: {from: V941209, <<: *degree}
      - name: anes-1996
        file: timeseries_1996.rda
        id: V960001
        earlier: [{poll: anes-1994, from: V960007, missing: 0}]
        set: {year: 1996}
        columns:
          favor: {from: V961197, <<: *favor}
          state: {from: V960109, codes: icpsr}
          female: {from: V960066, <<: *sex}
          black: {from: V960067, <<: *race}
          age: {from: V960605, <<: *age, missing: [0, 99]}
          degree: {from: V960610, <<: *degree}
      - name: anes-1998
        file: timeseries_1998.rda
        id: V980001
        set: {year: 1998}
        columns:
          favor: {from: V980503, <<: *favor}
          state: {from: V980086, codes: icpsr}
          female: {from: V980672, <<: *sex}
          black: {from: V980673, <<: *race}
          age: {from: V980572, <<: *age}
          degree: {from: V980577, <<: *degree}
      - name: anes-2000
        file: timeseries_2000.rda
        id: V000001
        set: {year: 2000}
        columns:
          favor: {from: V000749, <<: *favor}
          state: {from: V000079, codes: icpsr, missing: [96, 99]}
          female: {from: V001029, <<: *sex}
          black: {from: V001006a, map: {10: Black, 20..90: non-Black}, missing: [0, 98, 99]}
          age: {from: V000908, <<: *age}
          degree: {from: V000913, <<: *degree}
      - name: anes-2004
        file: timeseries_2004.rda
        id: V040001
        set: {year: 2004}
        columns:
          favor: {from: V043186, <<: *favor}
          state: {from: V041202, codes: fips}
          female: {from: V041109a, <<: *sex}
          black: {from: V043299a, map: {10: Black, 20..70: non-Black}, missing: [88, 89]}
          age: {from: V043250, <<: *age}
          degree: {from: V043254, <<: *degree}
      - name: anes-2008
        file: timeseries_2008.rda
        id: V080001
        set: {year: 2008}
        columns:
          favor: {from: V083163, <<: *favor}
          state: {from: V081201b, codes: fips}
          female: {from: V081101, <<: *sex}
          black: {from: V081102, <<: *race, map: {1: non-Black, 2: Black, 4..5: non-Black, 6..7: Black}}
          age: {from: V083215x, <<: *age}
          degree: {from: V083218x, <<: *degree}
      - name: anes-2012
        file: timeseries_2012.rda
        id: caseid
        set: {year: 2012}
        columns:
          favor: {from: penalty_favdpen, map: {1: 1, 2: 0}, missing: ..0}
          state: {from: sample_stfips, codes: fips}
          female: {from: gender_respondent_x, <<: *sex}
          black: {from: dem_raceeth_x, <<: *race}
          age: {from: dem_age_r_x, <<: *age}
          degree: {from: dem_edugroup_x, <<: *five-degrees}
      - name: anes-2016
        file: timeseries_2016.rda
        id: V160001
        set: {year: 2016}
        columns:
          favor: {from: V161233, map: {1: 1, 2: 0}, missing: ..0}
          state: {from: V161010d, codes: fips}
          female: {from: V161342, <<: *sex}
          black: {from: V161310x, <<: *race}
          age: {from: V161267, <<: *age}
          degree:
            from: V161270
            map: {1..8: Less than high school, 9: High school, 90: High school,
                  10..12: Some college, 13: College, 14..16: Graduate}
            missing: [..0, 95]
      - name: anes-2020
        file: nes.rda
        leading_codes: true
        id: case.id
        set: {year: 2020}
        columns:
          favor: {from: death.penalty, map: {1..2: 1, 3..4: 0}}
          state: {from: stateabbr, codes: postal}
          female: {from: gender, <<: *sex}
          black: {from: race.ethnicity, <<: *race}
          age: {from: age, <<: *age}
          degree: {from: educ.5cat, <<: *five-degrees}

population:
  - file: targets.rda
    keep: {year: [1980, 1990, 2000, 2010]}  # its other years are interpolated already
    count: proportion
    shares: true
    microdata: true  # white and other add up to one cell
    columns:
      state: state
      year: year
      female: female
      black: {from: race, map: {black: Black, white: non-Black, other: non-Black}}
      age: {from: age, cut: [1, 2, 3, 4]}
      degree: {from: education, <<: *five-degrees}

x-republican-share: &republican-share
  file: 1976-2020-president.csv
  periods: [1988, 2020]
  area: state_po
  period: year
  add_rows: true  # New York lists a nominee under several parties
  value:
    - &republicans
      from: candidatevotes
      when:
        candidate: ["BUSH, GEORGE H.W.", "DOLE, ROBERT", "BUSH, GEORGE W.", "MCCAIN, JOHN",
                    "TRUMP, DONALD J."]
    - &romney  # he had write-in votes in 2020
      from: candidatevotes
      when: {candidate: ["ROMNEY, MITT", "MITT, ROMNEY"], year: 2012}
  over:
    - *republicans
    - *romney
    - from: candidatevotes
      when:
        candidate: ["DUKAKIS, MICHAEL", "CLINTON, BILL", "GORE, AL", "KERRY, JOHN",
                    "OBAMA, BARACK H.", "CLINTON, HILLARY", "BIDEN, JOSEPH R. JR"]

predictors:
  rep_intercept: {take: intercept, label: Republican share, <<: *republican-share}
  rep_slope: {take: slope, label: Trend in the Republican share, <<: *republican-share}
  legality:
    take: share-of-periods
    label: Share of years with a death-penalty statute
    periods: [1988, 2020]
    file: legality-1988-2020.csv
    area: state
    start: first
    end: last
