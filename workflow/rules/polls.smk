# From raw polls to one table of respondents for each outcome.


rule read_poll:
    input:
        after("simulate"),
    output:
        done("read_poll"),
    log:
        LOG,
    resources:
        mem_mb=growing(800, 60),
        runtime=growing(5, 0.2),
    params:
        fingerprint,
    message:
        "Reading the poll {wildcards.name}"
    shell:
        STAGE


rule merge_polls:
    input:
        after("read_poll"),
    output:
        done("merge_polls"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(500, 10),
        runtime=growing(5, 0.02),
    params:
        fingerprint,
    message:
        "Merging the polls of {wildcards.name}"
    shell:
        STAGE


rule blind:
    input:
        after("merge_polls", "predictors"),
    output:
        done("blind"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(600, 40),
        runtime=growing(5, 0.05),
    params:
        fingerprint,
    message:
        "Simulating the answers of {wildcards.name}"
    shell:
        STAGE


rule sample:
    input:
        after("merge_polls", "population"),
    output:
        done("sample"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(400, 1),
        runtime=growing(5, 0.01),
    params:
        fingerprint,
    message:
        "Counting the rows of {wildcards.name}"
    shell:
        STAGE
