"""What a model does, for a reader who does not read formulas."""

from collections.abc import Iterable, Iterator

from mrpflow.figures.words import listed, noun
from mrpflow.report.outcome import Results
from mrpflow.study.analysis import MAIN
from mrpflow.study.formula import Product, parse_formula
from mrpflow.study.variables import with_role


def model_in_words(results: Results) -> list[str]:
    method = results.outcome.models[MAIN].method
    fitted = "sampling its exact posterior" if method == "bayes" else "marginal maximum likelihood"
    return [
        f"A logistic regression, fitted by {fitted}, gives each kind of person a chance of yes.",
        *_terms(results),
        *_steps(results),
    ]


def _terms(results: Results) -> Iterator[str]:
    formula = parse_formula(results.outcome.models[MAIN].formula)

    def names(keys: Iterable[str]) -> list[str]:
        labels = {name: each.label for name, each in results.outcome.predictors.items()}
        return [
            f"“{labels[key]}”" if labels.get(key) else noun(key, results.variables)
            for key in dict.fromkeys(keys)
        ]

    def effects(products: Iterable[Product]) -> str:
        products = list(products)
        inputs = names(each.name for inputs in products for each in inputs)
        joint = any(len(inputs) > 1 for inputs in products)
        return listed(inputs) + ", with interactions," * joint

    if any(formula.fixed):
        yield f"That chance depends on {effects(formula.fixed).rstrip(',')}."
    varying: dict[str, list[str]] = {}
    for term in formula.varying:
        group = " \N{MULTIPLICATION SIGN} ".join(names(term.group))
        varying.setdefault("", []).extend([group] * (() in term.products))
        if any(term.products):
            varying.setdefault(effects(term.products), []).append(group)
    for slopes, groups in varying.items():
        if groups:
            what = f"The effect of {slopes}" if slopes else "Its level"
            yield f"{what} varies by {listed(list(dict.fromkeys(groups)))}."
    if varying:
        yield "Groups with few respondents are pulled towards similar groups."
    for name in names(formula.autoregressive):
        yield f"Each {name} also has a swing of its own, which stays near that of the one before."


def _steps(results: Results) -> Iterator[str]:
    outcome, variables = results.outcome, results.variables
    if outcome.imputation:
        yield (
            f"Missing predictors are imputed {outcome.imputation.count} times, and the intervals "
            "carry that uncertainty."
        )
    for name in sorted(outcome.model_variables(variables, MAIN)):
        if variables[name].role == "poll":
            hold = variables[name].hold
            treatment = f"hold it at {hold}" if hold else "average it out"
            yield f"As {noun(name, variables)} belongs to the polls alone, estimates {treatment}."
    yield "Each estimate averages these chances over the group's people in the census."
    if outcome.among:
        among = results.study.outcomes[outcome.among].label or outcome.among
        yield f"People count in proportion to their chance in another outcome: {among}."
    if outcome.calibration:
        area = noun(str(with_role(variables, "area")), variables)
        yield f"Each {area} is then shifted until its total equals the official result."
