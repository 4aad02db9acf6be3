"""From the settings of a run to all its jobs, with every check that needs no job."""

from dataclasses import dataclass
from typing import Any

from mrpflow import __version__
from mrpflow.errors import InputError
from mrpflow.layout import WORK
from mrpflow.pipeline import plan_fits, plan_results
from mrpflow.pipeline.code import library_versions, package_hash
from mrpflow.pipeline.job import Job, Output
from mrpflow.pipeline.planner import WHOLE_STUDY, Planner
from mrpflow.pipeline.raw import find_raw_files
from mrpflow.pipeline.settings import Settings, absolute
from mrpflow.registration.check import check_registration
from mrpflow.registration.plan import replicated_study
from mrpflow.study.load import LoadedStudy, load_study

PROVENANCE_FORMAT = 1


@dataclass(frozen=True)
class Plan:
    jobs: dict[Output, Job]  # of the study and of any that it replicates; each after its needs
    target: Output

    def needed(self) -> list[Job]:
        """Of a replicated study, this leaves out all but what is compared."""
        wanted = {self.target}
        for output, job in reversed(self.jobs.items()):
            if output in wanted:
                wanted.update(job.needs)
        return [job for output, job in self.jobs.items() if output in wanted]


def make_plan(loaded: LoadedStudy, settings: Settings, download: bool) -> Plan:
    if settings.respondents and not load_study(loaded.path).study.simulation:
        raise InputError(f"config: respondents: {loaded.name} is not simulated, so it has no size.")
    plan = _plan_tables(loaded, settings, download)
    original = _plan_original(loaded, plan, settings, download)
    raw = {**(original.raw if original else {}), **plan.raw}
    registration = None
    if settings.registration:
        hashes = {name: file.sha256 for name, file in raw.items()}
        registration = check_registration(absolute(settings.registration), loaded, hashes)
    _plan_report(plan, loaded.name, registration)
    jobs = {**(original.jobs if original else {}), **plan.jobs}
    return Plan(jobs, plan.output("report", WHOLE_STUDY))


def _plan_tables(loaded: LoadedStudy, settings: Settings, download: bool) -> Planner:
    if WORK in map(str.casefold, loaded.study.outcomes):
        raise InputError(
            f"{loaded.path}: outcomes.{WORK}: the work folder has this name. Rename it."
        )
    layout = settings.layout(loaded.name)
    cache = layout.work / "raw-hashes.json"
    raw = find_raw_files(loaded, absolute(settings.data), download, cache=cache)
    _refuse_unfinished(loaded)
    plan = Planner(loaded.study, layout, raw, settings.blind)
    plan_fits.plan_simulation(plan)
    stages = (
        plan_fits.plan_inputs,
        plan_fits.plan_fits,
        plan_results.plan_tables,
        plan_results.plan_gate,
    )
    for stage in stages:
        for outcome in sorted(loaded.study.outcomes):
            stage(plan, outcome)
    return plan


def _refuse_unfinished(loaded: LoadedStudy) -> None:
    if unfinished := [
        f"{loaded.path}: outcomes.{name}.polls[{number}] ({poll.file}): todo: {poll.todo}"
        for name, outcome in loaded.study.outcomes.items()
        for number, poll in enumerate(outcome.polls, start=1)
        if poll.todo
    ]:
        raise InputError("\n".join([*unfinished, "Complete each entry, and remove its `todo`."]))


def _plan_original(
    loaded: LoadedStudy, plan: Planner, settings: Settings, download: bool
) -> Planner | None:
    try:
        other = replicated_study(loaded)
    except InputError as error:
        raise InputError(f"{loaded.path}: replicates: {error}") from None
    if other is None:
        return None
    if other.name == loaded.name:
        raise InputError(
            f"{loaded.path}: replicates: both studies are named '{loaded.name}', so their results "
            "would share a folder. Rename one of the files."
        )
    original = _plan_tables(other, settings, download)
    # Never run from here, but withdrawn if the tables that they show are rebuilt.
    _plan_report(original, other.name, None)
    for outcome in sorted(loaded.study.outcomes):
        plan_results.plan_replication(plan, outcome, original)
    if not any(output.rule == "replicate" for output in plan.jobs):
        raise InputError(
            f"{loaded.path}: replicates: {other.name} has no outcome and estimate of the same "
            "names as this study's, so there is nothing to compare."
        )
    return original


def _plan_report(plan: Planner, name: str, registration: dict[str, Any] | None) -> None:
    study = plan.study
    for outcome in sorted(study.outcomes):
        plan_results.plan_figures(plan, outcome)
    provenance = {
        "format": PROVENANCE_FORMAT,
        "name": name,
        "data": plan.mark or "real",
        "mrpflow": {"version": __version__, "code": package_hash()},
        "libraries": library_versions(),
        "inputs": {
            file: {
                "sha256": raw.sha256,
                "bytes": raw.size,
                "credit": study.files[file].credit if file in study.files else None,
            }
            for file, raw in plan.raw.items()
        },
        "seed": study.seed,
        "seeds": {
            f"{output.rule}/{output.name}": job.settings["seed"]
            for output, job in plan.jobs.items()
            if "seed" in job.settings
        },
        "study": study.model_dump(mode="json"),
        "registration": registration,
    }
    plan_results.plan_report(plan, provenance)
