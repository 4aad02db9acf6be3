# The study `death-penalty` on simulated stand-ins for its files. Nothing is downloaded, and no
# result says anything about real opinion.
extends: death-penalty

title: Support for the death penalty, 1953-2006 (simulated data)
description: >-
  The analysis of Shirley and Gelman (2015) on simulated polls, censuses and election returns. The
  truth behind them is known, so the estimates can be checked against it.

simulation:
  respondents: 15000
  people: 100000000
  keep: [legality-1953-2006.csv, returns-corrections.csv]
  files:
    gss.dta:
      covers:
        year: [1974, 1975, 1976, 1977, 1978, 1980, 1982, 1983, 1984, 1985, 1986, 1987, 1988, 1989,
               1990, 1991, 1993, 1994, 1996, 1998, 2000]
    gss-states.dta: {columns: [FIPSSTAT]}
    usa.dat.gz:
      covers: {year: [1950, 1960, 1970, 1980, 1990, 2000, 2001, 2002, 2003, 2004, 2005, 2006]}
      lacks: {year: [1950], state: [AK, HI]}

  # Over all years the population has about the shares of the paper's Figure 2. The polls reach too
  # few of the groups that oppose the death penalty, so their raw means are too high.
  traits:
    state:
      # Rough sizes, in the order of the states' names.
      shares: [3.9, 0.4, 2.7, 2.3, 24, 2.9, 3.1, 0.6, 0.6, 9.7, 5.5, 1, 0.9, 11, 5.5, 2.9, 2.4,
               3.7, 4.2, 1.1, 4.2, 5.7, 9.3, 4.1, 2.5, 4.9, 0.8, 1.6, 0.8, 0.9, 7.4, 1.3, 18, 5.9,
               0.7, 11, 3, 2.6, 12, 0.9, 3.1, 0.7, 4.6, 14, 1.5, 0.5, 5.3, 4.1, 1.9, 4.7, 0.5]
    black: {shares: [90, 10], final_shares: [88, 12], spread: 0.6, response: [1, 0.45], missing: 0.01}
    female: {shares: [46, 54], spread: 0.03, response: [1, 0.7], missing: 0.002}
    age:
      shares: [24, 34, 29, 13]
      final_shares: [19, 30, 31, 20]
      spread: 0.1
      response: [0.7, 1.1, 1.1, 1]
      missing: 0.01
    degree:
      shares: [56, 33, 4, 5.5, 1.5]
      final_shares: [16, 46, 14, 17.5, 6.5]
      spread: 0.2
      response: [0.75, 1.25, 1.1, 0.9, 0.8]
      missing: 0.02

  # Log odds, with sizes taken or worked out from the paper's section 6.
  truth:
    favor:
      intercept: {mean: 0.6}
      trend: {times: [year], mean: 0.37}
      years: {by: [year], sd: 0.17, phi: 0.92}
      state-years: {by: [state, year], sd: 0.27}
      regions: {by: [region], mean: [-0.1, -0.05, -0.03, 0.16]}
      region-trends: {by: [region], times: [year], mean: [-0.02, 0.11, -0.01, -0.11]}
      states: {by: [state], sd: 0.28}
      state-trends: {by: [state], times: [year], sd: 0.15}
      republican: {times: [rep_intercept], mean: -0.06}
      republican-trend: {times: [rep_slope, year], mean: 0.16}
      legality: {times: [legality], mean: 0.2}
      legality-trend: {times: [legality, year], mean: 0.05}
      black: {by: [state], times: [black], mean: -0.3, sd: 0.07}
      black-trend: {by: [state], times: [black, year], mean: -0.11, sd: 0.06}
      female: {by: [state], times: [female], mean: -0.24, sd: 0.04}
      female-trend: {by: [state], times: [female, year], mean: -0.02, sd: 0.03}
      black-female: {times: [black, female], mean: 0.03}
      black-female-trend: {times: [black, female, year], mean: 0.02}
      ages: {by: [age], mean: [-0.13, 0.08, 0.03, 0.02]}
      age-trends: {by: [age], times: [year], mean: [0, 0, 0.08, -0.07]}
      age-states: {by: [age, state], sd: 0.12}
      age-state-trends: {by: [age, state], times: [year], sd: 0.12}
      degrees: {by: [degree], mean: [0, 0.33, 0.2, -0.05, -0.5]}
      degree-regions: {by: [degree, region], sd: 0.1}
      degree-states: {by: [degree, state], sd: 0.22}

# These layouts, codes and years are invented for the simulation. They are not Gallup's.
x-answers: &answers
  favor: {from: Q1, map: {1: 1, 2: 0}, missing: [3, 9]}
  state: {from: STATE, codes: icpsr, missing: 99}
  black: {from: RACE, map: {1: non-Black, 2: Black, 3: non-Black}, missing: 9}
  female: {from: SEX, map: {1: Male, 2: Female}, missing: 9}
  age: {from: AGE, cut: [18, 30, 45, 65, 97], missing: [0, 99], drop: 16..17}
  degree:
    from: EDUC
    map: {1..3: Less than high school, 4: High school, 5..6: Some college, 7: College, 8: Graduate}
    missing: 9
x-cards: &cards
  cards: 3
  card_id: {start: 1, width: 5}
  layout:
    STATE: {card: 1, start: 11, width: 2}
    Q1: {card: 2, start: 37}
    SEX: {card: 3, start: 20}
    RACE: {card: 3, start: 21}
    AGE: {card: 3, start: 22, width: 2}
    EDUC: {card: 3, start: 80}
  columns: *answers

outcomes:
  favor:
    polls:
      # A list replaces the one that it extends, so this repeats the entry of `death-penalty`.
      - file: gss.dta
        join: [{file: gss-states.dta, on: [YEAR, ID]}]
        id: [YEAR, ID]
        keep: {YEAR: 1974..2000}
        columns:
          favor: {from: CAPPUN, map: {1: 1, 2: 0}, missing: [..0, 8, 9]}
          year: YEAR
          state: {from: FIPSSTAT, codes: fips, missing: ..0}
          black: {from: RACE, map: {1: non-Black, 2: Black, 3: non-Black}, missing: ..0}
          female: {from: SEX, map: {1: Male, 2: Female}, missing: ..0}
          age: {from: AGE, cut: [18, 30, 45, 65, 89], missing: [..0, 98, 99]}
          degree:
            from: DEGREE
            map: {0: Less than high school, 1: High school, 2: Some college, 3: College, 4: Graduate}
            missing: [..-1, 7, 8, 9]
      - {file: simulated-gallup-1953.dat, set: {year: 1953}, <<: *cards}
      - {file: simulated-gallup-1956.dat, set: {year: 1956}, <<: *cards}
      - {file: simulated-gallup-1957.dat, set: {year: 1957}, <<: *cards}
      - {file: simulated-gallup-1960.dat, set: {year: 1960}, <<: *cards}
      - {file: simulated-gallup-1965.dat, set: {year: 1965}, <<: *cards}
      - {file: simulated-gallup-1966.dat, set: {year: 1966}, <<: *cards}
      - {file: simulated-gallup-1969.por, set: {year: 1969}, columns: *answers}
      - {file: simulated-gallup-1971.por, set: {year: 1971}, columns: *answers}
      - {file: simulated-gallup-1972.por, set: {year: 1972}, columns: *answers}
      - {file: simulated-gallup-2001.por, set: {year: 2001}, columns: *answers}
      - {file: simulated-gallup-2003.por, set: {year: 2003}, columns: *answers}
      - {file: simulated-gallup-2005.sav, set: {year: 2005}, columns: *answers}
      - {file: simulated-gallup-2006.sav, set: {year: 2006}, columns: *answers}

    figures:
      figure-08-shrinkage:
        parts:
          - kind: trend
            title: Pennsylvania  # the simulated Maryland has too few Black women to draw
            table: partials/black-women-trends
            where: {state: PA}
            label: Model
            axis: Difference from the nation, in points
            layers:
              - {table: observed/black-women, label: Raw difference, sized: true}
              - {table: observed/black-women-slopes, label: Least squares, style: dashed, hue: orange}
          - kind: shrinkage
            title: All states
            beside: true
            table: partials/black-women-slopes
            label: Model
            against: {table: observed/black-women-slopes, label: Least squares}
            axis: Slope, in points a year
