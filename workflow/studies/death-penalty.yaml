# Shirley and Gelman (2015), on the restricted files that they used. Copy this file, and fill in
# an entry for each Gallup poll: docs/restricted-data.md has the steps.
# It has been tested only on simulated stand-ins for those files.
extends: [parts/public-files, parts/death-penalty-models, parts/death-penalty-figures]

title: Support for the death penalty, 1953-2006
description: >-
  The analysis of Shirley and Gelman (2015): General Social Survey and Gallup respondents,
  poststratified to the census for every state and year.

files:
  gss.dta:
    credit: General Social Survey, NORC at the University of Chicago
    obtain: >-
      The General Social Survey's cumulative file for Stata, free from NORC (gss.norc.org). It needs
      YEAR, ID, CAPPUN, SEX, RACE, AGE and DEGREE for 1974 to 2000.
  gss-states.dta:
    credit: General Social Survey sensitive data, NORC at the University of Chicago
    obtain: >-
      The respondents' states, which NORC releases under a sensitive-data contract (gss.norc.org).
      Ask for YEAR, ID and FIPSSTAT for 1974 to 2000.
  gallup-portable.por:
    credit: Gallup, from the Roper Center for Public Opinion Research
    obtain: &roper >-
      One of the 13 Gallup polls of 1953-1973 and 2001-2006 that ask "Are you in favor of the death
      penalty for persons convicted of murder?", licensed from the Roper Center
      (ropercenter.cornell.edu). Get each with its codebook; it needs that question, state, race,
      sex, age and education. Then give each an entry in a copy of the study.
  gallup-cards.dat:
    credit: Gallup, from the Roper Center for Public Opinion Research
    obtain: *roper
  usa.dat.gz:
    credit: IPUMS USA, University of Minnesota
    obtain: >-
      A fixed-width extract from IPUMS USA (usa.ipums.org; free with registration), with YEAR,
      STATEFIP, SEX, RACE, AGE, EDUC (which brings EDUCD), PERWT and SLWT. Choose exactly one sample
      that identifies states for each of 1950, 1960, 1970, 1980, 1990, 2000 and 2001 to 2006.
  usa.xml:
    obtain: The DDI codebook that IPUMS USA offers beside the extract usa.dat.gz.

population:
  - file: usa.dat.gz
    codebook: usa.xml
    name: ipums
    microdata: true
    drop_incomplete: true
    # In 1950 only sample-line persons were asked about education.
    count: [{from: SLWT, when: {YEAR: 1950}}, PERWT]
    columns:
      year: YEAR
      state: {from: STATEFIP, codes: fips}
      black: {from: RACE, map: {2: Black, 1: non-Black, 3..9: non-Black}}
      female: {from: SEX, map: {1: Male, 2: Female}, missing: 9}
      age: {from: AGE, cut: [18, 30, 45, 65], drop: 0..17, missing: 999}
      degree:
        from: EDUCD
        map:
          2..50: Less than high school
          61: Less than high school
          60: High school
          62..64: High school
          65..90: Some college
          100..101: College
          110..116: Graduate
        missing: [0, 1, 999]

x-returns: &returns
  # elec.csv has the national winner's party in party.1, and the loser's in party.2.
  - &early
    file: elec.csv
    leading_codes: true
    keep: {Year: [1952, 1956, 1960, 1968, 1972]}
    area: {from: State, codes: name, map: {Dist. of Col.: DC}}
    period: Year
    value: [{from: party.2, when: {Year: [1960, 1964]}}, party.1]
    over: {from: [party.1, party.2]}
  # Johnson was not on Alabama's ballot, so the state has no two-party share in 1964.
  - <<: *early
    keep: {Year: 1964}
    exclude: {State: Alabama}
  # By nominee and not by party, since New York lists a nominee under several.
  - file: 1976-2020-president.csv
    keep: {year: [1976, 1980, 1984, 1988, 1992, 1996, 2000, 2004]}
    area: state_po
    period: year
    add_rows: true
    value:
      from: candidatevotes
      when:
        candidate: ["FORD, GERALD", "REAGAN, RONALD", "BUSH, GEORGE H.W.", "DOLE, ROBERT", "BUSH, GEORGE W."]
    over:
      from: candidatevotes
      when:
        candidate:
          ["FORD, GERALD", "REAGAN, RONALD", "BUSH, GEORGE H.W.", "DOLE, ROBERT", "BUSH, GEORGE W.",
           "CARTER, JIMMY", "MONDALE, WALTER", "DUKAKIS, MICHAEL", "CLINTON, BILL", "GORE, AL", "KERRY, JOHN"]
  # In South Carolina in 1952, elec.csv has only the smaller of Eisenhower's two slates.
  - file: returns-corrections.csv
    replaces: true
    area: state
    period: year
    value: republican
    over: {from: [republican, democratic]}

predictors:
  rep_intercept: {label: Republican share, take: intercept, periods: [1952, 2004], at: 1978, tables: *returns}
  rep_slope: {label: Trend in Republican share, take: slope, periods: [1952, 2004], tables: *returns}
  # Model-compiled from the paper's definition and the states' history; not the authors' own table.
  legality:
    label: Share of years with a death-penalty statute
    take: share-of-periods
    periods: [1953, 2006]
    file: legality-1953-2006.csv
    area: state
    start: first
    end: last

outcomes:
  favor:
    polls:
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

      # A Gallup poll in an SPSS file (.por or .sav). Replace each <...> from its codebook.
      - file: gallup-portable.por
        todo: copy the study, and replace each <...> in this entry from the poll's codebook
        set: {year: <the year of the poll>}
        columns:
          favor:
            from: <the question's column>
            map: {<code for in favor>: 1, <code for opposed>: 0}
            missing: [<codes for no opinion and refused>]
          # The states' codes are Gallup's own, and need not be FIPS.
          state:
            from: <the state's column>
            map: {<code for Alabama>: AL, <and so on for each state>: AK}
          black:
            from: <race column>
            map: {<code for Black>: Black, <each other code>: non-Black}
            missing: [<codes for no answer>]
          female:
            from: <sex column>
            map: {<code for men>: Male, <code for women>: Female}
          age:
            from: <column of age in years>
            cut: [18, 30, 45, 65]
            missing: [<codes for no answer>]
          degree:
            from: <education column>
            map:
              <each code below high school graduate>: Less than high school
              <code for high school graduate>: High school
              <each code for trade school or some college>: Some college
              <code for college graduate>: College
              <any code for a graduate degree>: Graduate
            missing: [<codes for no answer>]

      # A Gallup poll as fixed-width text, with several 80-column cards for each respondent.
      # Remove the # from `cards`, `card_id` and `layout` as you fill them in.
      - file: gallup-cards.dat
        todo: copy the study, and replace each <...> in this entry from the poll's codebook
        set: {year: <the year of the poll>}
        # cards: <lines for each respondent>
        # card_id: {start: <first column of the respondent's number>, width: <its columns>}
        # layout:
        #   QUESTION: {card: <card>, start: <first column>, width: <columns>}
        #   STATE: {card: <card>, start: <first column>, width: <columns>}
        #   RACE: {card: <card>, start: <first column>, width: <columns>}
        #   SEX: {card: <card>, start: <first column>, width: <columns>}
        #   AGE: {card: <card>, start: <first column>, width: <columns>}
        #   EDUCATION: {card: <card>, start: <first column>, width: <columns>}
        columns:
          favor:
            from: QUESTION
            map: {<code for in favor>: 1, <code for opposed>: 0}
            missing: [<codes for no opinion and refused>]
          state:
            from: STATE
            map: {<code for Alabama>: AL, <and so on for each state>: AK}
          black:
            from: RACE
            map: {<code for Black>: Black, <each other code>: non-Black}
            missing: [<codes for no answer>]
          female:
            from: SEX
            map: {<code for men>: Male, <code for women>: Female}
          age:
            from: AGE
            cut: [18, 30, 45, 65]
            missing: [<codes for no answer>]
          degree:
            from: EDUCATION
            map:
              <each code below high school graduate>: Less than high school
              <code for high school graduate>: High school
              <each code for trade school or some college>: Some college
              <code for college graduate>: College
              <any code for a graduate degree>: Graduate
            missing: [<codes for no answer>]
