# stan_glmer on the same cells. Its decov() prior on the scales is exponential, not half-normal.
# Usage: Rscript rstanarm.R CELLS.csv FORMULA FIXED_SD LKJ_ETA SEED DRAWS OUT_FOLDER
suppressMessages(library(rstanarm))
arguments <- commandArgs(trailingOnly = TRUE)
cells <- read.csv(arguments[1])
fixed <- normal(0, as.numeric(arguments[3]))
draws <- as.integer(arguments[6])
started <- proc.time()
fit <- suppressWarnings(stan_glmer(
  as.formula(arguments[2]), cells, binomial(),
  prior = fixed, prior_intercept = fixed,
  prior_covariance = decov(regularization = as.numeric(arguments[4])),
  chains = 1, warmup = 500, iter = 500 + draws, seed = as.integer(arguments[5]), refresh = 0
))
used <- proc.time() - started
sampler <- rstan::get_sampler_params(fit$stanfit, inc_warmup = FALSE)[[1]]
write.csv(as.matrix(fit), file.path(arguments[7], "draws.csv"), row.names = FALSE)
write.csv(data.frame(
  cpu_seconds = used[["user.self"]] + used[["sys.self"]],
  divergences = sum(sampler[, "divergent__"]),
  leapfrogs = mean(sampler[, "n_leapfrog__"])
), file.path(arguments[7], "run.csv"), row.names = FALSE)
