# An ordinary small model: 1,500 simulated respondents and five varying intercepts.
title: One poll in 51 states (simulated data)

variables:
  state: us-states
  sex: [Male, Female]
  age: {levels: [18-29, 30-44, 45-64, 65+], ordered: true}
  education: {levels: [None, School, Some college, College, Graduate], ordered: true}
  ethnicity: [A, B, C, D]

population:
  - file: census.csv
    count: people
    columns: &people {state: state, sex: sex, age: age, education: education, ethnicity: ethnicity}

outcomes:
  favor:
    label: Share in favour
    polls:
      - file: poll.csv
        columns: {<<: *people, favor: favor}
    models:
      main: sex + (1 | state) + (1 | region) + (1 | age) + (1 | education) + (1 | ethnicity)
    estimates: [[], [state]]

simulation:
  respondents: 1500
  people: 250000000
  truth:
    favor:
      states: {by: [state], sd: 0.25}
      regions: {by: [region], sd: 0.25}
      sex: {by: [sex], mean: [0.15, -0.15]}
      ages: {by: [age], sd: 0.3}
      education: {by: [education], sd: 0.3}
      ethnicity: {by: [ethnicity], sd: 0.5}
