"""The jobs that lead from raw files to draws."""

from typing import Any

from mrpflow.layout import PREDICTORS, RESPONDENTS
from mrpflow.pipeline.code import stan_hash
from mrpflow.pipeline.job import Inputs, Output
from mrpflow.pipeline.planner import WHOLE_STUDY, Planner
from mrpflow.study.analysis import MAIN
from mrpflow.study.models import Sampler
from mrpflow.study.simulation import scenario_of
from mrpflow.study.sources import files_of

TRAINING_CHAINS = 2


def plan_simulation(plan: Planner) -> None:
    if simulation := plan.study.simulation:
        scenario = scenario_of(plan.study).model_copy(update={"variables": plan.variables})
        plan.add(
            "simulate",
            WHOLE_STUDY,
            files=scenario.kept,
            scale=simulation.respondents / 10_000,
            scenario=scenario,
            seed=plan.study.seed,
        )


def plan_inputs(plan: Planner, name: str) -> None:
    outcome, variables = plan.study.outcomes[name], plan.variables
    parts = [
        plan.add(
            "read_poll",
            f"{name}/{poll.title}",
            files=files_of(poll),
            poll=poll,
            variables=variables,
            blind=plan.blind,
        )
        for poll in outcome.polls
    ]
    merged = plan.add(
        "merge_polls",
        name,
        {"parts": parts},
        polls=outcome.polls,
        variables=variables,
        modelled=_modelled(plan, name),
        impute=outcome.imputation is not None,
        blind=plan.blind,
    )
    plan.add(
        "predictors",
        name,
        files=files_of(outcome.predictors),
        predictors=outcome.predictors,
        variables=variables,
    )
    population = plan.add(
        "population",
        name,
        files=files_of(outcome.population),
        censuses=outcome.population,
        variables=variables,
        names=sorted(plan.study.population_variables(name)),
    )
    plan.add("sample", name, {"sources": [merged, population]}, mark=plan.mark)
    if plan.blind:
        plan.add(
            "blind",
            name,
            {"respondents": merged / RESPONDENTS, "predictors": predictors_of(plan, name)},
            seeded=True,
            formula=outcome.models[MAIN].formula,
            variables=variables,
        )


def plan_fits(plan: Planner, name: str) -> None:
    outcome = plan.study.outcomes[name]
    respondents = respondents_of(plan, name)
    imputing: dict[str, Any] = {
        "variables": plan.variables,
        "modelled": _modelled(plan, name),
        "settings": outcome.imputation,
    }
    inputs = {"respondents": respondents}
    if outcome.imputation:
        scale = outcome.imputation.count
        plan.add("impute", name, inputs, seeded=True, scale=scale, mark=plan.mark, **imputing)
    completed = completed_of(plan, name)
    chains = len(completed) if outcome.imputation else outcome.sampler.chains
    for model in sorted(outcome.fully_fitted):
        parts = _plan_fit(plan, name, model, completed, outcome.sampler, chains, training=False)
        plan.add("draws", f"{name}/{model}", {"chains": parts}, model=model)
    if comparison := outcome.comparison:
        split = plan.add(
            "split", name, inputs, seeded=True, test_share=comparison.test_share, **imputing
        )
        sampler = outcome.sampler.model_copy(update={"draws": comparison.draws})
        train = [split / "train.parquet"]
        for model in comparison.models:
            _plan_fit(plan, name, model, train, sampler, TRAINING_CHAINS, training=True)


def respondents_of(plan: Planner, name: str) -> Output:
    return plan.output("blind" if plan.blind else "merge_polls", name) / RESPONDENTS


def predictors_of(plan: Planner, name: str) -> Output:
    return plan.output("predictors", name) / PREDICTORS


def completed_of(plan: Planner, name: str) -> list[Output]:
    """The respondents with no missing input: once for each imputation."""
    if imputation := plan.study.outcomes[name].imputation:
        imputed = plan.output("impute", name)
        return [imputed / f"completed-{index}.parquet" for index in range(imputation.count)]
    return [respondents_of(plan, name)]


def _modelled(plan: Planner, name: str) -> list[str]:
    return sorted(plan.study.outcomes[name].model_variables(plan.variables))


def _plan_fit(
    plan: Planner,
    name: str,
    model_name: str,
    completed: list[Output],
    sampler: Sampler,
    chains: int,
    training: bool,
) -> list[Output]:
    outcome = plan.study.outcomes[name]
    model = outcome.models[model_name]
    # A slug has no dot, so no model's own name can clash with a training fit's.
    fit = f"{name}/{model_name}{'.train' if training else ''}"
    cells = plan.add(
        "cells",
        fit,
        {
            "respondents": respondents_of(plan, name),
            "completed": completed,
            "predictors": predictors_of(plan, name),
        },
        formula=model.formula,
        rounding=model.rounding,
        variables=plan.variables,
        priors=outcome.priors,
        standardize=outcome.standardize,
    )
    basis = cells / "basis.json"
    tables = [cells / f"cells-{index}.parquet" for index in range(len(completed))]
    scale = sampler.draws / 1000
    if model.method == "laplace":
        inputs: dict[str, Inputs] = {"basis": basis, "cells": tables}
        return [plan.add("laplace", fit, inputs, seeded=True, scale=scale, draws=sampler.draws)]
    build = "portable" if sampler.portable else "native"
    program = plan.add("compile", build, portable=sampler.portable, source_hash=stan_hash())
    return [
        plan.add(
            "chain",
            f"{fit}/{chain + 1}",
            {"basis": basis, "cells": tables[chain % len(tables)], "program": program / "mrp"},
            seeded=True,
            scale=scale / chains,
            settings=sampler.model_copy(update={"chains": chains}),
            for_comparison=training,
        )
        for chain in range(chains)
    ]
