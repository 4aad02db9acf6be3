# From respondents to draws. A chain is a job, so a cluster runs them side by side.


rule compile:
    output:
        done("compile"),
    log:
        LOG,
    priority: 40
    localrule: True
    resources:
        mem_mb=growing(6000, 0),
        runtime=growing(20, 0),
    params:
        fingerprint,
    message:
        "Compiling the Stan program (a minute or two, the first time)"
    shell:
        STAGE


rule cells:
    input:
        after("merge_polls", "blind", "impute", "split", "predictors"),
    output:
        done("cells"),
    log:
        LOG,
    priority: 20
    localrule: True
    resources:
        mem_mb=growing(500, 10),
        runtime=growing(5, 0.02),
    params:
        fingerprint,
    message:
        "Counting the cells of {wildcards.name}"
    shell:
        STAGE


rule chain:
    input:
        after("cells", "compile"),
    output:
        done("chain"),
    log:
        LOG,
    priority: 10
    resources:
        mem_mb=growing(1000, 40),
        runtime=growing(30, 5),
    params:
        fingerprint,
    message:
        "Sampling {wildcards.name}"
    shell:
        STAGE


rule laplace:
    input:
        after("cells"),
    output:
        done("laplace"),
    log:
        LOG,
    resources:
        mem_mb=growing(800, 15),
        runtime=growing(10, 0.5),
    params:
        fingerprint,
    message:
        "Fitting {wildcards.name} by Laplace's method"
    shell:
        STAGE


rule draws:
    input:
        after("chain", "laplace"),
    output:
        done("draws"),
    log:
        LOG,
    priority: 20
    resources:
        mem_mb=growing(800, 8),
        runtime=growing(10, 0.05),
    params:
        fingerprint,
    message:
        "Pooling and diagnosing {wildcards.name}"
    shell:
        STAGE
