# From census files to cells for every period, and from tables to area predictors.


rule population:
    input:
        after("simulate"),
    output:
        done("population"),
    log:
        LOG,
    resources:
        mem_mb=growing(1500, 1),
        runtime=growing(10, 0.05),
    params:
        fingerprint,
    message:
        "Building the population of {wildcards.name}"
    shell:
        STAGE


rule predictors:
    input:
        after("simulate"),
    output:
        done("predictors"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(500, 10),
        runtime=growing(5, 0.05),
    params:
        fingerprint,
    message:
        "Reading the area predictors of {wildcards.name}"
    shell:
        STAGE
