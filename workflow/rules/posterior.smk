# From draws to tables. They stay in the work folder until the gate publishes them.


rule estimates:
    input:
        after("draws", "population", "predictors", "merge_polls", "blind", "simulate"),
    output:
        done("estimates"),
    log:
        LOG,
    priority: 5
    resources:
        mem_mb=growing(1200, 8),
        runtime=growing(10, 0.3),
    params:
        fingerprint,
    message:
        "Poststratifying {wildcards.name}"
    shell:
        STAGE


rule parameters:
    input:
        after("draws"),
    output:
        done("parameters"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(500, 1),
        runtime=growing(5, 0.01),
    params:
        fingerprint,
    message:
        "Tabulating the parameters of {wildcards.name}"
    shell:
        STAGE


rule partials:
    input:
        after("draws", "merge_polls", "blind"),
    output:
        done("partials"),
    log:
        LOG,
    resources:
        mem_mb=growing(1000, 6),
        runtime=growing(10, 0.1),
    params:
        fingerprint,
    message:
        "Computing partial predictions of {wildcards.name}"
    shell:
        STAGE


rule checks:
    input:
        after("draws", "merge_polls", "blind", "impute"),
    output:
        done("checks"),
    log:
        LOG,
    resources:
        mem_mb=growing(1000, 6),
        runtime=growing(10, 0.1),
    params:
        fingerprint,
    message:
        "Checking the predictions of {wildcards.name}"
    shell:
        STAGE


rule apc:
    input:
        after("draws", "merge_polls", "blind", "impute"),
    output:
        done("apc"),
    log:
        LOG,
    resources:
        mem_mb=growing(1000, 6),
        runtime=growing(10, 0.3),
    params:
        fingerprint,
    message:
        "Averaging predictive comparisons of {wildcards.name}"
    shell:
        STAGE


rule compare:
    input:
        after("chain", "laplace", "split", "simulate"),
    output:
        done("compare"),
    log:
        LOG,
    resources:
        mem_mb=growing(1000, 6),
        runtime=growing(10, 0.1),
    params:
        fingerprint,
    message:
        "Comparing the models of {wildcards.name}"
    shell:
        STAGE
