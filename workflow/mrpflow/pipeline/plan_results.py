"""The jobs that lead from draws to published tables, figures and the report."""

from typing import Any

from mrpflow.figures.plan import drawings_of
from mrpflow.layout import DRAWS, POPULATION
from mrpflow.pipeline.job import Inputs, Output
from mrpflow.pipeline.plan_fits import completed_of, predictors_of, respondents_of
from mrpflow.pipeline.planner import WHOLE_STUDY, Planner
from mrpflow.study.analysis import MAIN, Estimate

HELD_BY = ("estimates", "parameters", "partials", "checks", "apc", "compare")
PUBLISHED_BY = ("sample", "impute", "diagnostics", "gate", "replicate")


def plan_tables(plan: Planner, name: str) -> None:
    outcome = plan.study.outcomes[name]
    shared: dict[str, Any] = {"variables": plan.variables, "mark": plan.mark}
    _plan_estimates(plan, name)
    plan.add(
        "parameters",
        name,
        {"fits": plan.outputs(name, "draws")},
        rounding=sorted(outcome.twins("rounding")),
        laplace=sorted(outcome.twins("method")),
        mark=plan.mark,
    )
    draws = _draws(plan, name, MAIN)
    if outcome.partials or outcome.observed:
        inputs: dict[str, Inputs | None] = {
            "draws": draws,
            "respondents": respondents_of(plan, name),
        }
        plan.add(
            "partials", name, inputs, partials=outcome.partials, observed=outcome.observed, **shared
        )
    inputs = {"draws": draws, "completed": completed_of(plan, name)[0]}
    if outcome.checks:
        plan.add("checks", name, inputs, seeded=True, checks=outcome.checks, **shared)
    if outcome.predictive_comparisons:
        plan.add("apc", name, inputs, seeded=True, names=outcome.predictive_comparisons, **shared)
    if outcome.comparison:
        chains = {
            output.name: output
            for output in plan.outputs(name, "chain", "laplace")
            if ".train" in output.name
        }
        inputs = {
            "chains": chains,
            "split": plan.output("split", name),
            "truth": _truth(plan, name),
        }
        plan.add("compare", name, inputs, models=outcome.comparison.models, **shared)
    judged = plan.outputs(name, "draws", "estimates", "compare")
    plan.add("diagnostics", name, {"judged": judged}, mark=plan.mark)


def plan_gate(plan: Planner, name: str) -> None:
    diagnostics = {each: plan.output("diagnostics", each) for each in _involved(plan, name)}
    plan.add("gate", name, {"diagnostics": diagnostics, "held": plan.outputs(name, *HELD_BY)})


def plan_replication(plan: Planner, name: str, original: Planner) -> None:
    """Compare the estimates that have the same name and groups in both studies."""
    theirs = original.study.outcomes[name].estimates if name in original.study.outcomes else []
    subjects = [_subject(estimate) for estimate in theirs]
    ours = plan.study.outcomes[name].estimates
    if shared := {each.stem: each.by for each in ours if _subject(each) in subjects}:
        inputs: dict[str, Inputs | None] = {
            "original": original.output("gate", name),
            "replication": plan.output("gate", name),
        }
        plan.add("replicate", name, inputs, keys=shared, mark=plan.mark or original.mark)


def plan_figures(plan: Planner, name: str) -> None:
    replication = plan.optional("replicate", name)
    replicated = sorted(plan.jobs[replication].settings["keys"]) if replication else []
    drawings = drawings_of(plan.study, name, plan.mark, replicated)
    shown = {table.partition("/")[0] for drawing in drawings.values() for table in drawing.tables}
    tables = [each for other in sorted({name, *shown}) for each in _tables(plan, other)]
    plan.add(
        "figures",
        name,
        {"tables": tables},
        files=[file for drawing in drawings.values() for file in drawing.files],
        scale=max(1, len(drawings) / 10),
        drawings=drawings,
    )


def plan_report(plan: Planner, provenance: dict[str, Any]) -> None:
    outcomes = sorted(plan.study.outcomes)
    figures = {name: plan.output("figures", name) for name in outcomes}
    plan.add(
        "report",
        WHOLE_STUDY,
        {
            "results": [
                *(each for name in outcomes for each in _tables(plan, name)),
                *figures.values(),
            ]
        },
        provenance=provenance,
        drawings={name: plan.jobs[output].settings["drawings"] for name, output in figures.items()},
        mark=plan.mark,
    )


def _subject(estimate: Estimate) -> tuple[str, dict[str, Any]]:
    return estimate.stem, estimate.model_dump(exclude={"name", "model", "calibrated"})


def _plan_estimates(plan: Planner, name: str) -> None:
    outcomes = plan.study.outcomes
    estimates = outcomes[name].estimates
    involved = _involved(plan, name)
    models = {MAIN, *(estimate.model for estimate in estimates)}
    among = outcomes[name].among
    plan.add(
        "estimates",
        name,
        {
            "draws": {
                f"{each}/{model}": _draws(plan, each, model)
                for each in involved
                for model in models & set(outcomes[each].fully_fitted)
            },
            "populations": {
                each: plan.output("population", each) / POPULATION for each in involved
            },
            "respondents": {each: respondents_of(plan, each) for each in involved},
            "predictors": {each: predictors_of(plan, each) for each in involved},
            "truth": _truth(plan, name),
            "among_truth": _truth(plan, among) if among else None,
        },
        estimates=estimates,
        among={each: outcomes[each].among for each in involved},
        calibrations={each: outcomes[each].calibration for each in involved},
        variables=plan.variables,
        mark=plan.mark,
    )


def _involved(plan: Planner, name: str) -> list[str]:
    """The outcomes whose draws enter this one's estimates."""
    direct = {name, *(each.minus_outcome or name for each in plan.study.outcomes[name].estimates)}
    return sorted(direct.union(*map(plan.study.among_chain, direct)))


def _draws(plan: Planner, name: str, model: str) -> Output:
    return plan.output("draws", f"{name}/{model}") / DRAWS


def _truth(plan: Planner, name: str) -> Output | None:
    """A blind rehearsal's answers do not come from the simulation's truth."""
    simulated = None if plan.blind else plan.optional("simulate", WHOLE_STUDY)
    return simulated / f"truth/{name}.parquet" if simulated else None


def _tables(plan: Planner, name: str) -> list[Output]:
    return plan.outputs(name, *PUBLISHED_BY)
