"""One outcome's published tables, as the parts of the report read them."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from mrpflow.figures.words import describe_estimate
from mrpflow.study.analysis import Estimate
from mrpflow.study.schema import Outcome, Study
from mrpflow.study.variables import Variables
from mrpflow.tables import read_csv

_TEXT_COLUMNS = ["model", "source", "reason", "estimate", "input", "variable", "level", "quantity"]


@dataclass
class Results:
    study: Study
    name: str
    folder: Path
    _tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def outcome(self) -> Outcome:
        return self.study.outcomes[self.name]

    @property
    def variables(self) -> Variables:
        return self.study.variables

    @property
    def label(self) -> str:
        return self.outcome.label or self.name

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.csv").exists()

    def table(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            labels = [*self.variables, *_TEXT_COLUMNS]
            self._tables[name] = read_csv(self.folder / f"{name}.csv", labels)
        return self._tables[name]

    def estimates(self, estimate: Estimate) -> pd.DataFrame:
        return self.table(f"estimates/{estimate.stem}")

    def title(self, estimate: Estimate) -> str:
        return describe_estimate(self.label, estimate, self.variables)

    def model_name(self, model: str) -> str:
        models = self.outcome.models
        if model not in models:
            return f"{self.model_name(model.removesuffix('-train'))}, training part"
        return models[model].label or model


@dataclass
class Sheet:
    """A small table of text, whose first `names` columns are words and the rest numbers."""

    columns: list[str]
    rows: list[list[str]]
    names: int = 1
    intro: str = ""
