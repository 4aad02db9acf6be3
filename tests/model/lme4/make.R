# Writes the numbers that test_laplace.py compares with. From the repository's root:
#     Rscript tests/model/lme4/make.R FOLDER_WITH_THE_PUBLIC_FILES
# It shares no code with mrpflow, and needs the packages lme4 and foreign.
library(lme4)
data_folder <- commandArgs(trailingOnly = TRUE)[1]
save <- function(table, name) {
  write.csv(table, file.path("tests/model/lme4", paste0(name, ".csv")), row.names = FALSE, quote = FALSE)
}
z <- function(x) (x - mean(x)) / (2 * sd(x))

# glmer can stop on the bound of a scale, short of the optimum, and it rounds real-valued counts
# inside its objective. So each fit is also polished: lme4's own Laplace deviance, with the exact
# residual deviance, is minimised without bounds from where glmer stopped.
polish <- function(fit, formula, cells) {
  parts <- glFormula(formula, cells, binomial)
  devfun <- glmer(formula, cells, binomial, devFunOnly = TRUE, control = glmerControl(tolPwrss = 1e-12))
  state <- environment(devfun)
  exact <- function(point) {
    devfun(point)
    state$pp$ldL2() + state$pp$sqrL(1) + state$resp$resDev()
  }
  best <- minqa::bobyqa(c(getME(fit, "theta"), fixef(fit)), exact, control = list(rhobeg = 0.05, rhoend = 1e-5))
  exact(best$par)
  mkMerMod(state, list(par = best$par, fval = best$fval, conv = 0), parts$reTrms, parts$fr, getCall(fit))
}

# `cells` has the counts, and `grid` the cells to predict.
record <- function(name, formula, cells, grid, keys) {
  formula <- update(formula, cbind(yes, no) ~ .)
  seconds <- system.time(fit <- glmer(formula, cells, binomial))[["user.self"]]
  theta <- getME(fit, "theta")
  numbers <- c(
    setNames(theta, paste("theta", names(theta))),
    setNames(fixef(fit), paste("beta", names(fixef(fit)))),
    setNames(sqrt(diag(as.matrix(vcov(fit, use.hessian = FALSE)))), paste("se", names(fixef(fit)))),
    deviance = -2 * as.numeric(logLik(fit)), cpu_seconds = seconds
  )
  save(data.frame(name = names(numbers), value = signif(numbers, 11)), paste0(name, "-parameters"))
  chance <- function(fit) round(predict(fit, grid, type = "response", allow.new.levels = TRUE), 5)
  chances <- cbind(grid[keys], glmer = chance(fit), polished = chance(polish(fit, formula, cells)))
  save(chances, paste0(name, "-probabilities"))
}

# Simulated cells. `age` has no effect, so its scale is at or near zero.
set.seed(1)
made <- expand.grid(state = LETTERS[1:15], income = 0:4, age = c("young", "middle", "old"))
made$zinc <- (made$income - 2) / 2
intercept <- rnorm(15, 0, 0.6)
slope <- 0.5 + 0.6 * intercept + rnorm(15, 0, 0.3)
eta <- -0.3 + intercept[made$state] + slope[made$state] * made$zinc
eta <- eta + rnorm(75, 0, 0.3)[interaction(made$state, made$income)]
size <- 1 + rpois(nrow(made), 8)
made$yes <- rbinom(nrow(made), size, plogis(eta))
made$no <- size - made$yes
keys <- c("state", "income", "age")
save(made[c(keys, "yes", "no")], "simulated-cells")
record("simulated", ~ zinc + (1 + zinc | state) + (1 | state:income) + (1 | age), made, made, keys)

# The appendix's basic model on its 19,170 Pew rows.
pew <- foreign::read.dta(
  file.path(data_folder, "pew_research_center_june_elect_wknd_data.dta"), convert.factors = FALSE
)
codes <- unique(read.csv(file.path(data_folder, "1976-2020-president.csv"))[c("state_po", "state_fips")])
pew <- with(pew, data.frame(
  vote = ifelse(heat2 %in% 1:2, heat2 == 1, ifelse(heat4 %in% 1:2, heat4 == 1, NA)),
  state = codes$state_po[match(state, codes$state_fips)],
  ethnicity = ifelse(race == 2, "Black", ifelse(hisp == 1, "Hispanic",
    ifelse(hisp == 2 & race == 1, "White", ifelse(hisp == 2 & race %in% 3:4, "Other", NA)))),
  income = ifelse(income <= 9, (income - 1) %/% 2, NA),
  weight
)[(regist %in% c(1, NA)) & age <= 97 & educ <= 7 & !is.na(marital), ])
pew <- na.omit(pew)
stopifnot(nrow(pew) == 19170)
keys <- c("state", "ethnicity", "income")
cells <- do.call(rbind, lapply(split(pew, pew[keys], drop = TRUE), function(cell) {
  with(cell, data.frame(
    cell[1, keys], n = length(vote), share = weighted.mean(vote, weight),
    effect = 1 + var(weight) / mean(weight)^2
  ))
}))
effective <- cells$n / with(cells[cells$n > 1, ], weighted.mean(effect, n))

states <- read.delim(file.path(data_folder, "state-stats.dat"))
states <- data.frame(state = states$state, zstate = z(states$inc2007), zprev = z(states$rep2004))[1:51, ]
regions <- setNames(as.character(state.region), state.abb)
regions[c("DE", "MD", "WV", "DC")] <- c("Northeast", "Northeast", "Northeast", "DC")
describe <- function(table) {
  cbind(table, states[match(table$state, states$state), -1],
        region = unname(regions[table$state]), zinc = (table$income - 2) / (2 * 1.414387))
}
grid <- describe(expand.grid(
  state = states$state, ethnicity = unique(pew$ethnicity), income = 0:4, stringsAsFactors = FALSE
))
cells <- cbind(describe(cells), yes = effective * cells$share, no = effective * (1 - cells$share))
basic <- ~ zinc * zstate + zinc * zprev + (1 | income) + (1 + zinc | ethnicity) +
  (1 + zinc | state) + (1 + zinc | region) + (1 | income:ethnicity) + (1 | income:state) +
  (1 | income:region) + (1 | ethnicity:state) + (1 | ethnicity:region)
rounded <- subset(transform(cells, yes = round(yes), no = round(no)), yes + no > 0)
record("pew-rounded", basic, rounded, grid, keys)
record("pew-real", basic, cells, grid, keys)
