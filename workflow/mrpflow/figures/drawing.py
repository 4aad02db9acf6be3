"""One figure with all that it depends on, apart from the content of its tables and files."""

from mrpflow.study.base import Spec
from mrpflow.study.catalogue import Published
from mrpflow.study.figures import Figure
from mrpflow.study.models import Priors
from mrpflow.study.sources import files_of
from mrpflow.study.variables import Variable

MARKS = {
    "simulated": "Simulated data: these are not anybody's real answers.",
    "blind rehearsal": "Blind rehearsal: the answers are simulated, so these are not results.",
}


class Drawing(Spec):
    figure: Figure
    outcome: str
    label: str
    notes: list[str] = []
    mark: str | None = None  # a key of MARKS
    variables: dict[str, Variable]
    tables: dict[str, Published] = {}  # by `<outcome>/<table>`
    formulas: dict[str, str] = {}  # of the models that it graphs
    priors: Priors | None = None
    model_labels: dict[str, str] = {}

    @property
    def files(self) -> list[str]:
        """The raw files that it reads."""
        plots = self.figure.plots
        mapped = any(plot.kind == "map" for plot in plots)
        return files_of([plots, self.variables if mapped else None])
