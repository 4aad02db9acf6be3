# Turnout from the Current Population Survey. It arrives as cell counts, weighted and rounded.
x-cps: &cps
  file: gg.csv
  counts: {successes: success, failures: failure}
  columns:
    state: {from: stt, codes: {file: state-stats.dat, level: state}}
    ethnicity: {from: eth, map: {1: White, 2: Black, 3: Hispanic, 4: Other}}
    income: {from: inc, map: {1: $0-20k, 2: $20-40k, 3: $40-75k, 4: $75-150k, 5: $150k+}}
    age: {from: age, map: {1: 18-29, 2: 30-44, 3: 45-64, 4: 65+}}

outcomes:
  turnout-2008:
    note: >-
      Turnout is from the Current Population Survey. The 2008 census table lacks 4% of
      adults, so calibration to the ballots puts it about 3 points too high.
    polls: [{name: cps-2008, keep: {year: 2}, <<: *cps}]
  turnout-2004:
    note: Turnout is from the Current Population Survey.
    polls: [{name: cps-2004, keep: {year: 1}, <<: *cps}]
