"""Where a study's files are, under its folder of results."""

from dataclasses import dataclass
from pathlib import Path

WORK = "work"
BLIND_SUFFIX = ".blind"
DRAWS = "draws.nc"
POPULATION = "population.parquet"
PREDICTORS = "predictors.parquet"
RESPONDENTS = "respondents.parquet"


@dataclass(frozen=True)
class Layout:
    root: Path  # results/<study>

    @property
    def work(self) -> Path:
        return self.root / WORK

    @property
    def study(self) -> Path:
        """The resolved study. It exists only while all results are current."""
        return self.work / "study.json"

    def published(self, outcome: str) -> Path:
        return self.root / outcome

    def draws(self, outcome: str, model: str) -> Path:
        return self.work / "draws" / outcome / model / DRAWS

    def population(self, outcome: str) -> Path:
        return self.work / "population" / outcome / POPULATION

    def predictors(self, outcome: str) -> Path:
        return self.work / "predictors" / outcome / PREDICTORS

    def respondents(self, outcome: str) -> Path:
        """Merged, and not yet imputed."""
        rule = "blind" if self.root.name.endswith(BLIND_SUFFIX) else "merge_polls"
        return self.work / rule / outcome / RESPONDENTS
