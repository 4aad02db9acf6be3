# Stand-ins for a study's raw files, in their own formats, from a known truth.


rule simulate:
    output:
        done("simulate"),
    log:
        LOG,
    resources:
        mem_mb=growing(1000, 20),
        runtime=growing(10, 0.2),
    params:
        fingerprint,
    message:
        "Simulating the raw files"
    shell:
        STAGE
