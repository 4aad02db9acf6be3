title: Turnout and vote in the 2008 election, replicated on ANES
description: >-
  The models of election-2008 on other respondents, those of the American National Election Studies.
  The 2004 vote has the same respondents in both studies, so it is no replication.
extends:
  - parts/public-files
  - parts/election-models
  - parts/election-states
  - parts/election-anes
  - parts/election-figures
  - parts/election-replication-figures
replicates: election-2008

imputation: {count: 10}
