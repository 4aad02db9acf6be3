# Diagnostics are always published; the other tables only if every fit behind them passes.


rule diagnostics:
    input:
        after("draws", "estimates", "compare"),
    output:
        done("diagnostics"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(400, 1),
        runtime=growing(5, 0.01),
    params:
        fingerprint,
    message:
        "Collecting the diagnostics of {wildcards.name}"
    shell:
        STAGE


rule gate:
    input:
        after(
            "diagnostics",
            "estimates",
            "parameters",
            "partials",
            "checks",
            "apc",
            "compare",
        ),
    output:
        done("gate"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(400, 2),
        runtime=growing(5, 0.01),
    params:
        fingerprint,
    message:
        "Judging and publishing {wildcards.name}"
    shell:
        STAGE


rule replicate:
    input:
        after("gate"),
    output:
        done("replicate"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(400, 10),
        runtime=growing(5, 0.02),
    params:
        fingerprint,
    message:
        "Comparing {wildcards.name} with the original study"
    shell:
        STAGE
