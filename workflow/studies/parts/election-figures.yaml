# The estimates and figures of Lei, Gelman and Ghitza (2016).
x-whites: &whites {ethnicity: White}

outcomes:
  vote-2008:
    estimates:
      - []
      - [state]
      - [ethnicity]
      - [income]
      - [age]
      - [state, income]
      - [state, ethnicity]
      - [state, ethnicity, income]
      - [state, ethnicity, income, age]
      - {name: state-income-uncalibrated, by: [state, income], calibrated: false}
      - {name: whites-common-slope, by: [state, income], where: *whites, model: common-slope}
      - {name: whites-since-2004, by: [state, income, age], where: *whites, minus_outcome: vote-2004}
    checks: [[ethnicity, income], [state, income]]

    figures:
      map:
        kind: map
        title: McCain's share of the vote, by state and income
        caption: Estimates for voters. Each state's total is calibrated to its official result.
        table: estimates/state-income
        panels: income
        reference: 0.5
        palette: blue-red

      figure-1-whites-by-income:
        title: White voters' support for McCain, by income
        caption: A line for each state. Raw shares of fewer than five respondents are not drawn.
        parts:
          - &state-lines
            kind: trend
            title: Raw
            table: estimates/state-ethnicity-income
            value: raw
            where: *whites
            x: income
            lines: state
            limits: [0, 1]
          - {<<: *state-lines, title: One income slope, beside: true, axis: "", value: null, where: {}, table: estimates/whites-common-slope}
          - {<<: *state-lines, title: Varying slopes, beside: true, axis: "", value: null}

      figure-2-states-by-income:
        kind: trend
        title: McCain's share by income in each state
        caption: >
          States run from McCain's best to his worst. Lines are estimates, calibrated to the official
          results; points are the polls' own shares.
        table: estimates/state-income
        x: income
        panels: state
        order: {table: estimates/state}
        reference: 0.5
        label: All voters
        hue: blue
        interval: none
        layers:
          - {table: estimates/state-income, value: raw, label: "All voters, raw", hue: blue, interval: se}
          - {table: estimates/state-ethnicity-income, where: *whites, label: White voters, hue: orange, interval: none}
          - table: estimates/state-ethnicity-income
            where: *whites
            value: raw
            label: White voters, raw
            style: rings
            hue: orange
            interval: se

      figure-3-turnout-and-vote:
        title: Turnout and vote in ever finer groups
        caption: Each bubble is a group, with an area in proportion to its adults.
        parts:
          - &bubbles
            kind: scatter
            title: State and ethnicity
            outcome: turnout-2008
            table: estimates/state-ethnicity
            against: {table: estimates/state-ethnicity, label: McCain's share}
            axis: Turnout
            colour: ethnicity
            sized: true
            reference: 0.5
            limits: [0, 1]
          - <<: *bubbles
            title: And income
            beside: true
            axis: ""
            table: estimates/state-ethnicity-income
            against: {table: estimates/state-ethnicity-income, label: McCain's share}
          - <<: *bubbles
            title: And age
            beside: true
            axis: ""
            table: estimates/state-ethnicity-income-age
            against: {table: estimates/state-ethnicity-income-age, label: McCain's share}

      figure-4-swing-maps:
        kind: map
        title: McCain in 2008 minus Bush in 2004, among white voters
        caption: >
          By income and age. Blue groups moved towards the Democrats. The 2004 sample is small, so
          few of these changes are clearly different from zero.
        table: estimates/whites-since-2004
        panels: [age, income]
        hide_under: 0.01
        palette: blue-red
        axis: Change in the Republican share, in points

      figure-7-bayes-and-laplace:
        kind: scatter
        title: Coefficients from full Bayes and from marginal maximum likelihood
        caption: >
          Contrasts on the logit scale, in a panel for each grouping. Points lie flat where maximum
          likelihood puts a scale near zero, while full Bayes lets the coefficients vary a little.
        table: laplace
        where: {kind: contrast}
        axis: Marginal maximum likelihood
        against: {table: laplace, value: against, label: Full Bayes}
        panels: group
        diagonal: true
        free: true

      figure-7-rounding:
        kind: scatter
        title: Coefficients from rounded and from real-valued counts
        caption: A panel for each batch, on the logit scale. Both fits are by marginal maximum likelihood.
        table: rounding
        where: {kind: contrast}
        axis: Rounded counts
        against: {table: rounding, value: against, label: Real-valued counts}
        panels: group
        diagonal: true
        free: true

  vote-2004:
    estimates: &plain
      - []
      - [state]
      - [ethnicity]
      - [income]
      - [age]
      - [state, income]
      - [state, ethnicity, income]
    figures:
      map:
        kind: map
        title: Bush's share of the vote, by state and income
        caption: Estimates for voters. Each state's total is calibrated to its official result.
        table: estimates/state-income
        panels: income
        reference: 0.5
        palette: blue-red

  turnout-2008:
    estimates:
      - []
      - [state]
      - [ethnicity]
      - [income]
      - [age]
      - [state, income]
      - [state, ethnicity]
      - [state, ethnicity, income]
      - [state, ethnicity, age]
      - [state, ethnicity, income, age]
      - {name: since-2004, by: [ethnicity, age, income], minus_outcome: turnout-2004}
    figures:
      figure-5-turnout-change:
        kind: trend
        title: The change in turnout from 2004 to 2008
        caption: >
          By income, for each ethnicity and age. The census table lacks an income for more adults in
          2008 than in 2004, which makes these changes 2.4 points too high on average.
        table: estimates/since-2004
        x: income
        panels: [ethnicity, age]
        interval: 50-95
        axis: Change in turnout, in points

      figure-6-turnout-maps:
        kind: map
        title: Turnout in 2008, by age and ethnicity
        caption: Shares of adults. Each state's total is calibrated to its official count.
        table: estimates/state-ethnicity-age
        panels: [ethnicity, age]
        hide_under: 0.01

  turnout-2004:
    estimates: *plain
    figures:
      map:
        kind: map
        title: Turnout in 2004, by state and income
        caption: Shares of adults. Each state's total is calibrated to its official count.
        table: estimates/state-income
        panels: income
