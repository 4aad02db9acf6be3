"""Collects a study's jobs, and gives each its code, raw files and settings."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from mrpflow.layout import Layout
from mrpflow.pipeline.code import job_code
from mrpflow.pipeline.job import Inputs, Job, Output
from mrpflow.pipeline.raw import RawFile
from mrpflow.seeds import derive_seed
from mrpflow.study.schema import Study

WHOLE_STUDY = "study"  # the name of a job that serves every outcome


class Planner:
    def __init__(self, study: Study, layout: Layout, raw: dict[str, RawFile], blind: bool) -> None:
        self.study = study
        self.layout = layout
        self.raw = raw
        self.blind = blind
        self.mark = "blind rehearsal" if blind else "simulated" if study.simulation else None
        self.jobs: dict[Output, Job] = {}  # each after those that it needs
        # Labels and outlines matter to figures alone.
        self.variables = {
            name: variable.model_copy(update={"label": None, "outlines": None})
            for name, variable in study.variables.items()
        }

    def add(
        self,
        rule: str,
        name: str,
        inputs: Mapping[str, Inputs | None] | None = None,
        *,
        files: list[str] | None = None,
        seeded: bool = False,
        scale: float = 1,
        **settings: object,
    ) -> Output:
        """`files` are the raw files that the job reads; `seeded` gives it a seed of its own."""
        output = Output(self.layout.root, rule, name)
        given = {key: value for key, value in (inputs or {}).items() if value is not None}
        if simulated := [file for file in files or [] if file not in self.raw]:
            folder = self.output("simulate", WHOLE_STUDY)
            given["stand_ins"] = {file: folder / f"files/{file}" for file in simulated}
        if seeded:
            settings["seed"] = derive_seed(self.study.seed, rule, name)
        self.jobs[output] = Job(
            output=output,
            code=job_code(rule),
            settings=as_json(settings),
            inputs=given,
            raw={f: (self.raw[f].path, self.raw[f].sha256) for f in files or [] if f in self.raw},
            scale=scale,
        )
        return output

    def output(self, rule: str, name: str) -> Output:
        """Of a job that has been added."""
        return self.jobs[Output(self.layout.root, rule, name)].output

    def optional(self, rule: str, name: str) -> Output | None:
        output = Output(self.layout.root, rule, name)
        return output if output in self.jobs else None

    def outputs(self, outcome: str, *rules: str) -> list[Output]:
        return [
            output
            for rule in rules
            for output in self.jobs
            if output.rule == rule and output.name.partition("/")[0] == outcome
        ]


def as_json(part: Any) -> Any:
    """Leaves out defaults, so that spelling one out changes nothing."""
    if isinstance(part, BaseModel):
        return part.model_dump(mode="json", exclude_defaults=True)
    if isinstance(part, dict):
        return {key: as_json(value) for key, value in part.items()}
    return [as_json(each) for each in part] if isinstance(part, list | tuple) else part
