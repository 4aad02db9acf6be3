# Completed data sets for the full fits, and a split of people for comparing models.


rule impute:
    input:
        after("merge_polls", "blind"),
    output:
        done("impute"),
    log:
        LOG,
    priority: 20
    resources:
        mem_mb=growing(800, 10),
        runtime=growing(10, 0.5),
    params:
        fingerprint,
    message:
        "Imputing missing values for {wildcards.name}"
    shell:
        STAGE


rule split:
    input:
        after("merge_polls", "blind"),
    output:
        done("split"),
    log:
        LOG,
    resources:
        mem_mb=growing(800, 30),
        runtime=growing(10, 0.5),
    params:
        fingerprint,
    message:
        "Holding out a test set for {wildcards.name}"
    shell:
        STAGE
