# The figures and Table 1 of Shirley and Gelman (2015), and those of their supplement. Nothing here
# names a year, so it suits any period. The comparison table and the imputation trace come with
# `comparison` and `imputation`.
x-no-swings: &no-swings [ar1(year), 1 | state:year]
x-national-trend: &national-trend {by: [year], without: [ar1(year)]}
x-state-trends: &state-trends {by: [state, year], without: *no-swings, minus: *national-trend}
x-black-women: &black-women {black: Black, female: Female}
x-black-women-trends: &black-women-trends
  by: [state, year]
  at: *black-women
  without: *no-swings
  minus: {<<: *national-trend, at: *black-women}
x-black-women-raw: &black-women-raw {by: [state, year], where: *black-women, minus_by: [year]}
x-from-nation: &from-nation Difference from the nation, in points
x-batches: &batches
  1 | region: Regions
  1 | state: States
  z(rep_intercept): Republican vote
  z(legality): Legality
  z(year) | region: Regions
  z(year) | state: States
  z(year):z(rep_slope): Trend in the Republican vote
  z(year):z(legality): Legality

outcomes:
  favor:
    estimates:
      - [year]
      - [state, year]
      - [black, female, year]
      - {name: state-year-minus-nation, by: [state, year], minus_by: [year]}

    observed:
      overall: []
      year: [year]
      black: [black]
      female: [female]
      age: [age]
      degree: [degree]
      state-year: {by: [state, year], minus_by: [year]}
      black-women: *black-women-raw
      black-women-slopes: {<<: *black-women-raw, slope: year}

    partials:
      mean: {by: []}
      year: {by: [year]}
      national-trend: *national-trend
      state-trends: *state-trends
      region-trends: {<<: *state-trends, by: [region, year]}
      state-intercepts: {by: [state], minus: {by: []}}
      state-slopes: {<<: *state-trends, slope: year}
      state-year: {by: [state, year], minus: {by: [year]}}
      race-sex-trends: {by: [black, female, year], without: [ar1(year)], minus: *national-trend}
      black-women-trends: *black-women-trends
      black-women-slopes: {<<: *black-women-trends, slope: year}
      state-degree: {by: [state, degree], minus: {by: []}}

    checks: [[black, female, year], [degree, year], [state, year]]
    predictive_comparisons: [year, state, black, female, degree, age]

    figures:
      trend:
        kind: trend
        title: Support for the death penalty among American adults
        caption: The model's estimates, weighted to the census, and the polls' own shares.
        table: estimates/year
        label: Estimate
        interval: 50-95
        layers: [{table: estimates/year, value: raw, label: Raw share of respondents}]

      map:
        kind: map
        title: Support for the death penalty, by state
        caption: The model's estimates for adults, weighted to the census.
        table: estimates/state-year
        panels: year
        at_most: {year: 6}

      figure-01-raw-by-year:
        kind: trend
        title: Respondents who support the death penalty, by year
        caption: Raw shares of those with an opinion, with no model and no weights.
        table: observed/year
        label: Raw share
        interval: 95
        hue: blue
        layers: [{table: observed/overall, label: All years together, style: dashed, hue: grey}]

      figure-02-raw-by-group:
        kind: intervals
        title: Respondents who support the death penalty, by group
        caption: Raw shares over all years and states, with the number of respondents in each group.
        table: observed/black
        sized: true
        hue: blue
        layers:
          - {table: observed/female, sized: true, hue: blue}
          - {table: observed/age, sized: true, hue: blue}
          - {table: observed/degree, sized: true, hue: blue}
          - {table: observed/overall, label: All respondents, style: dashed, hue: grey}

      figure-03-national-trend:
        kind: trend
        title: The national trend and the yearly effects
        caption: Support of an average respondent in an average state. Intervals widen between polls.
        table: partials/year
        label: Year with a poll
        style: points
        interval: 50-95
        polled: observed/year
        layers:
          - {table: partials/national-trend, label: Linear trend, style: dashed, hue: black, interval: none}
          - {table: partials/mean, label: Mean, style: dotted, hue: grey}

      figure-04-state-trends:
        kind: trend
        title: Each state's trend against the nation's
        caption: >
          For an average respondent, with the state-level predictors and without the yearly swings.
        table: partials/state-trends
        label: State
        lines: state
        panels: region
        across: 2
        axis: *from-nation
        layers: [{table: partials/region-trends, label: Region, style: dashed, hue: black, interval: none}]

      figure-05-sources-of-variation:
        title: What makes the states differ
        caption: >
          Finite-population standard deviations of each source of variation in the states' levels of
          support, and in their slopes over time.
        parts:
          - &variation
            kind: intervals
            title: Intercepts
            table: parameters
            where:
              model: main
              kind: sd
              batch: [z(rep_intercept), z(legality), 1 | region, 1 | state]
            rows: [batch, level]
            rename: *batches
            interval: 50-95
            reference: 0
            axis: Standard deviation, logit scale
          - <<: *variation
            title: Slopes
            beside: true
            where:
              model: main
              kind: sd
              batch: ["z(year):z(rep_slope)", "z(year):z(legality)", z(year) | region, z(year) | state]

      figure-06-state-maps:
        title: The states' trends against the nation's
        caption: For an average respondent. The level is that of the sample's mean year.
        parts:
          - {kind: map, title: Level, table: partials/state-intercepts, axis: *from-nation}
          - kind: map
            title: Slope
            beside: true
            table: partials/state-slopes
            axis: Change against the nation, in points a year

      figure-07-race-and-sex:
        title: Trends by race and sex
        caption: >
          (a) Each group against the nation, for an average state, age and degree. (b) Raw shares minus
          those that the model replicates for the same respondents.
        parts:
          - kind: trend
            title: Estimated trends
            table: partials/race-sex-trends
            where: {black: non-Black, female: Male}
            label: Non-Black men
            axis: *from-nation
            layers:
              - {table: partials/race-sex-trends, where: {female: Female}, label: Non-Black women, style: dashed, hue: sky}
              - {table: partials/race-sex-trends, where: {black: Black}, label: Black men, hue: red}
              - {table: partials/race-sex-trends, where: *black-women, label: Black women, style: dashed, hue: orange}
          - kind: residuals
            title: Residuals
            table: checks/black-female-year
            panels: [black, female]
            free: true

      figure-08-shrinkage:
        title: Black women in each state against Black women in the nation
        caption: >
          (a) One state's raw differences, their least-squares line and the model's. Years with fewer
          than five such respondents are not drawn. (b) The same two slopes for every state.
        parts:
          - kind: trend
            title: Maryland
            table: partials/black-women-trends
            where: {state: MD}
            label: Model
            axis: *from-nation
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

      figure-09-degree-maps:
        kind: map
        title: Support by state and degree, against the national average
        caption: For a respondent of average race, sex and age, in the sample's mean year.
        table: partials/state-degree
        panels: degree
        axis: *from-nation

      figure-10-poststratification:
        kind: trend
        title: What weighting to the census changes
        caption: >
          Each state against the nation, for its own adults and for an average respondent. The two
          differ where a state's people differ from the nation's, above all by race.
        table: estimates/state-year-minus-nation
        where: {state: [MS, VT]}
        panels: state
        label: Poststratified
        axis: *from-nation
        layers: [{table: partials/state-year, label: Not poststratified, style: dashed, interval: none}]

      figure-11-predictive-comparisons:
        kind: intervals
        title: Average predictive comparisons
        caption: The typical gap in support between two people who differ in one input and are alike in the rest.
        table: apc
        order: {table: apc}
        interval: 50-95
        axis: Expected difference in support, in points

      figure-12-two-states:
        kind: trend
        title: Two states against the nation, raw and fitted
        caption: >
          Fitted values are for an average respondent. They lie near the raw ones where many were
          asked, and on the state's trend where nobody was.
        table: partials/state-year
        where: {state: [MA, OH]}
        panels: state
        label: Fitted
        style: rings
        interval: none
        axis: *from-nation
        layers:
          - {table: observed/state-year, label: Raw, sized: true}
          - {table: partials/state-trends, label: State trend, style: dashed, hue: blue, interval: none}
          - {table: partials/region-trends, label: Regional trend, hue: orange, interval: none}

      table-1-race-and-sex:
        kind: table
        title: Support for the death penalty, by race and sex
        caption: The model's estimates for adults, weighted to the census.
        table: estimates/black-female-year
        x: year
        at_most: {year: 7}

      supplement-model-graph:
        kind: graph
        title: The main model
        caption: Drawn from its formula. Each box holds the effects that vary by one grouping.

      supplement-state-effects:
        kind: scatter
        title: The states' own intercepts and slopes, by region
        caption: What is left of each state's trend after its region and the state-level predictors.
        table: parameters
        where: {model: main, kind: contrast, group: state, batch: z(year) | state}
        against: {table: parameters, where: {batch: 1 | state}, label: "Intercept, logit scale"}
        axis: Slope, logit scale
        names: state
        panels: region
        across: 2
        reference: 0

      supplement-state-trends:
        title: Every state's level and slope against the nation's
        caption: The numbers behind the maps of level and slope, with their uncertainty.
        parts:
          - kind: intervals
            title: Level
            table: partials/state-intercepts
            order: {table: partials/state-intercepts}
            axis: *from-nation
          - kind: intervals
            title: Slope
            beside: true
            table: partials/state-slopes
            order: {table: partials/state-slopes}
            axis: Change, in points a year

      supplement-degree-residuals:
        kind: residuals
        title: Residuals by degree
        caption: >
          Raw shares minus those that the model replicates. A drift would mean that the effect of a
          degree changes over time, which the model does not allow.
        table: checks/degree-year
        panels: degree

      supplement-all-states:
        kind: trend
        title: Support for the death penalty in every state
        caption: The model's estimates for adults, weighted to the census, and the polls' own shares.
        table: estimates/state-year
        panels: state
        label: Estimate
        layers:
          - {table: estimates/year, label: Nation, hue: orange, interval: none}
          - {table: estimates/state-year, value: raw, label: Raw share}
