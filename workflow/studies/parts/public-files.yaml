# Public files, each pinned to a commit and checked by its hash. A study fetches only those it uses.
files:
  1976-2020-president.csv:
    url: https://raw.githubusercontent.com/stat231-s21/Blog-Seamus-Matthew/407fc48efc98f3d37f64b6e21e591c12ca9ee044/1976-2020-president.csv
    sha256: 091b70c0fcfac6b6a862c1775867bf371dfa0fb77a26f1e6663e7e3b71f874a8
    credit: MIT Election Data and Science Lab, U.S. President 1976-2020
  elec.csv:
    url: https://raw.githubusercontent.com/zonination/election-history/10f550a2bf6547a23ca04e83c12fe6f014e04ccc/elec.csv
    sha256: 2ab83da4ca85035cf6b42dcc9240704edf0cf626e25de54923e41a9c35196eca
    credit: Presidential returns by state, compiled by zonination (election-history)
  gg.csv:
    url: https://raw.githubusercontent.com/timsf/crossed-effects/e720655176948d3ec957ecaf7ea755d754006e73/demos/data/gg.csv
    sha256: af8bf307b3ad0856235d31ceaefc73a9f742e0b9f4f6d56bd0361c8ff83e406f
    credit: Current Population Survey, November 2004 and 2008, in the cells of Ghitza and Gelman (2013)
  mrp.census.rda:
    url: https://raw.githubusercontent.com/gelman/mrp/25d0b7191e1adde2820860885bd05b585186f101/mrpdata/data/mrp.census.rda
    sha256: 4f7e79ce4e9c7723aa6bc196fa7d8623ff21779f664889b9226c90026ae457f3
    credit: U.S. Census Bureau, tabulated in the R package mrpdata
  nes.rda:
    url: https://raw.githubusercontent.com/cran/RCPA3/96b2c8cf03e42661f079e8beeefb4b30dae2e9e7/data/nes.rda
    sha256: 2c5e3004512510b0cd6588c665c08dbdb0ba93ec69b12cfdbf6b509d263a0b0c
    credit: American National Election Studies, 2020 Time Series Study, from the R package RCPA3
  pew_research_center_june_elect_wknd_data.dta:
    url: https://raw.githubusercontent.com/avehtari/ROS-Examples/06c47e3d682e271af2a57c4bfa447c25ad039902/Pew/data/pew_research_center_june_elect_wknd_data.dta
    sha256: e09de763c1cd71844b9212afece9f0bac638adfe25c908de2cd60a2445ffbbb1
    credit: Pew Research Center, 2008 election polls, from the examples of Regression and Other Stories
  polls.dat:
    url: https://raw.githubusercontent.com/avehtari/ROS-Examples/06c47e3d682e271af2a57c4bfa447c25ad039902/Death/data/polls.dat
    sha256: 5b236c59a6730b39fec6f5145b9ae8032dce653ea55cb62946e4d0b3aa1fa595
    credit: Gallup, death-penalty toplines 1937-2002, from the examples of Regression and Other Stories
  state-stats.dat:
    url: https://raw.githubusercontent.com/rayleigh/election_stan_analysis/45cbf2acad6c91595978f07ce0d2e62dd10d757c/Stan%20MRP%20R%20Code/data/state-stats.dat
    sha256: 644c661b009cb46094e7e3fb24b7f6eb1dd5ea08ea16e5db535bb266a6067007
    credit: State incomes, populations and returns, compiled by Lei, Gelman and Ghitza
  targets.rda:
    url: https://raw.githubusercontent.com/jamesdunham/dgo/5ba4ddf34616702bcd45767a1801092707dba9c1/data/targets.rda
    sha256: c3080c2fecbcc7480dbdd75dafea9a7fb7fb6ec1f6b5dbd1b98407078084be77
    credit: U.S. Census Bureau, tabulated in the R package dgo
  timeseries_1988.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1988.rda
    sha256: 7b5f8a36dcb6abd0214878b1116c8e92257b5ba6942ea26e6ec12d3b282ae9ae
    credit: American National Election Studies, 1988 Time Series Study, from the R package anesr
  timeseries_1990.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1990.rda
    sha256: 1eece0f66435193868a15df5bc7c0df837d32163b5a31994b9ec9e89021d6e6e
    credit: American National Election Studies, 1990 Time Series Study, from the R package anesr
  timeseries_1992.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1992.rda
    sha256: c9da2efbe8765b09db14097c145ff3a6cf0e4506cdec972164ec83ef6f3a6490
    credit: American National Election Studies, 1992 Time Series Study, from the R package anesr
  timeseries_1994.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1994.rda
    sha256: ee4b139b8ce8efbb108f2f17568bfaaabc3223c210d87318cf9a70b873c73ec6
    credit: American National Election Studies, 1994 Time Series Study, from the R package anesr
  timeseries_1996.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1996.rda
    sha256: 582d0429b1d7a63012cb98fb9a5e9c5d845d9022f7a384d7fefb4119ef9bd52c
    credit: American National Election Studies, 1996 Time Series Study, from the R package anesr
  timeseries_1998.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_1998.rda
    sha256: 2fddddddd512a9921e6ec012a4f74150bc2c75bbab5ad035a9d5088ae6394474
    credit: American National Election Studies, 1998 Time Series Study, from the R package anesr
  timeseries_2000.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_2000.rda
    sha256: f9b9639b9471c6f6f327328dd1e6cbc5e04418a3310fc7198e491919028d8652
    credit: American National Election Studies, 2000 Time Series Study, from the R package anesr
  timeseries_2004.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_2004.rda
    sha256: aab0b117818c867c509395d6a9813e8dba34d922181a18a199e78b030a0f2bc2
    credit: American National Election Studies, 2004 Time Series Study, from the R package anesr
  timeseries_2008.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_2008.rda
    sha256: 53548f12ebda12ad9ad0bb3d23090b75a4811c449cbb7766164698843a3898be
    credit: American National Election Studies, 2008 Time Series Study, from the R package anesr
  timeseries_2012.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_2012.rda
    sha256: 2d2d04fccc13a42a0ffd067f33f1ba457f735dfe19c50762a23699026cd76936
    credit: American National Election Studies, 2012 Time Series Study, from the R package anesr
  timeseries_2016.rda:
    url: https://raw.githubusercontent.com/jamesmartherus/anesr/21a6c66b1467c73d994700ae14ba72fb7d9c11cb/data/timeseries_2016.rda
    sha256: 3cc8174280156b60029fe84c5c783e162ee6dbee4f44bcfc5ffa26002d0d0b4c
    credit: American National Election Studies, 2016 Time Series Study, from the R package anesr
