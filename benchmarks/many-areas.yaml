# 3,000 areas of 336 cells each: 1,008,000 population cells, all simulated.
title: A question in 3,000 areas (simulated data)

variables:
  area: {range: [1, 3000], role: area}
  sex: [Male, Female]
  age: {levels: [18-24, 25-34, 35-44, 45-54, 55-64, 65-74, 75+], ordered: true}
  education: {levels: [None, Primary, Secondary, Vocational, Degree, Postgraduate], ordered: true}
  ethnicity: [A, B, C, D]

population:
  - file: census.csv
    count: people
    columns: &people {area: area, sex: sex, age: age, education: education, ethnicity: ethnicity}

predictors:
  past_vote: {file: areas.csv, area: area, value: past_vote}
  urban: {file: areas.csv, area: area, value: urban}

outcomes:
  agree:
    label: Share who agree
    polls:
      - file: poll.csv
        columns: {<<: *people, agree: agree}
    models:
      main: >-
        sex + z(past_vote) + z(urban) + (1 | area) + (1 | age) + (1 | education) + (1 | ethnicity)
        + (1 | age:education) + (1 | sex:ethnicity)
    estimates: [[], [area], [age, education]]

simulation:
  respondents: 100000
  people: 250000000
  truth:
    agree:
      past-vote: {times: [past_vote], mean: 0.4}
      urban: {times: [urban], mean: -0.2}
      areas: {by: [area], sd: 0.25}
      sex: {by: [sex], mean: [0.15, -0.15]}
      ages: {by: [age], sd: 0.3}
      education: {by: [education], sd: 0.3}
      ethnicity: {by: [ethnicity], sd: 0.5}
      age-education: {by: [age, education], sd: 0.12}
      sex-ethnicity: {by: [sex, ethnicity], sd: 0.1}
