# Figures and the report, from published tables alone, so that restyling never refits.


rule figures:
    input:
        after("sample", "impute", "diagnostics", "gate", "replicate"),
    output:
        done("figures"),
    log:
        LOG,
    resources:
        mem_mb=growing(800, 4),
        runtime=growing(10, 0.1),
    params:
        fingerprint,
    message:
        "Drawing the figures of {wildcards.name}"
    shell:
        STAGE


rule report:
    input:
        after("sample", "impute", "diagnostics", "gate", "replicate", "figures"),
    output:
        done("report"),
    log:
        LOG,
    localrule: True
    resources:
        mem_mb=growing(600, 10),
        runtime=growing(5, 0.02),
    params:
        fingerprint,
    message:
        "Writing the report"
    shell:
        STAGE
