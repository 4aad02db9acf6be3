# The population of 2004 and 2008, and each state's income and official results.
x-census: &census
  file: mrp.census.rda
  microdata: true  # its cells are finer than ours
  drop_incomplete: true
  columns:
    state: state
    ethnicity: race
    age: age
    income:
      from: income
      map: {"less than $20,000": $0-20k, "$20,000-$40,000": $20-40k, "$40,000-$75,000": $40-75k,
            "$75,000-$150,000": $75-150k, "$150,000+": $150k+}

x-states: &states
  file: state-stats.dat
  area: {from: state, drop: National}

outcomes:
  turnout-2008:
    population: [{<<: *census, count: weighted2008}]
    predictors:
      state_income: {<<: *states, value: inc2007, label: State income}
      previous: {<<: *states, value: vote2004, over: pop2004, label: Previous turnout}
      result: {<<: *states, value: vote2008}
  turnout-2004:
    population: [{<<: *census, count: weighted2004}]
    predictors:
      state_income: {<<: *states, value: inc2004, label: State income}
      previous: {<<: *states, value: vote2000, over: pop2000, label: Previous turnout}
      result: {<<: *states, value: vote2004}
  vote-2008:
    population: [{<<: *census, count: weighted2008}]
    predictors:
      state_income: {<<: *states, value: inc2007, label: State income}
      previous: {<<: *states, value: rep2004, label: Previous Republican share}
      result: {<<: *states, value: rep2008}
  vote-2004:
    population: [{<<: *census, count: weighted2004}]
    predictors:
      state_income: {<<: *states, value: inc2004, label: State income}
      previous: {<<: *states, value: rep2000, label: Previous Republican share}
      result: {<<: *states, value: rep2004}
