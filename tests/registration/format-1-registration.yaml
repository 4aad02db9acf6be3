# The plan of an analysis, written by `mrpflow register`. Do not edit it.
# `mrpflow run STUDY --registration THIS_FILE` stops at any departure that has no declared reason.
# An input whose hash is null was not at hand when the plan was registered.
format: 1
name: towns
registered: 2027-01-02 20:37 UTC
commit: 0817669c323fc1ac0747d1bd8467875d0c75890a-dirty
seed: 1
code:
  version: 0.1.0
  sha256: ca24e917515cb81baf6a180d49113b36fa2d3d046b28fc9d1c9d53d6c9c88f49
packages:
  python: 3.13.16
  cmdstan: 2.39.0
  pyyaml: 6.0.5
  arviz-stats: 1.3.3
  bokeh-sampledata: '2026.3'
  cmdstanpy: 2.0.0
  filelock: 4.7.0
  h5netcdf: 1.9.0
  h5py: 3.16.0
  lark: 1.3.1
  matplotlib: 3.11.2
  numpy: 2.6.0
  pandas: 3.1.2
  py-rattler: 0.30.0
  pyarrow: 27.0.0
  pydantic: 2.14.4
  pydantic-core: 2.50.5
  pyreadstat: 1.3.9
  python-calamine: 0.12.0
  rdata: 1.1.0
  scikit-learn: 1.10.0
  scipy: 1.18.1
  snakemake: 9.27.2
  snakemake-interface-logger-plugins: 2.1.0
  xarray: 2026.12.0
inputs:
  census.csv: 7969bf2d3a9ceff9f774531d05be1923d0719b2b75db0e145e8af7b149aaf71f
  first.csv: a7937b64b8caa58f03721bb6bacf5c78cb235febe0e70b1b84cd99541461a08e
  second.csv: 16367aacb67a4a017c8da8ab95682ccb390863780f7114dda0a0e0c55644c7c4
  later.csv: null
study:
  format: 1
  title: 'Made-up towns: é, ''no'' and null'
  variables:
    town:
      levels: ['01', 'no', 'null']
      role: area
      ordered: false
  outcomes:
    agree:
      population:
      - file: census.csv
        leading_codes: false
        cards: 1
        columns:
          town:
            from: town
        count:
        - from: [people]
        microdata: false
        sparse: false
        shares: false
        drop_incomplete: false
      priors:
        fixed: normal(0, 5)
        scale: student_t(3, 0, 5)
        correlation: lkj(2)
      sampler:
        chains: 4
        draws: 2000
        warmup: 100
        target_acceptance: 0.8
        max_extension: 8
        portable: false
      polls:
      - file: first.csv
        leading_codes: false
        cards: 1
        columns:
          agree:
            from: answer
          town:
            from: town
        repeats: error
      - file: second.csv
        leading_codes: false
        cards: 1
        columns:
          agree:
            from: answer
          town:
            from: town
        repeats: error
      - file: later.csv
        leading_codes: false
        cards: 1
        columns:
          agree:
            from: answer
          town:
            from: town
        repeats: error
      models:
        main:
          formula: (1 | town)
          method: bayes
          rounding: false
      estimates:
      - model: main
        calibrated: true
      - by: [town]
        model: main
        calibrated: true
