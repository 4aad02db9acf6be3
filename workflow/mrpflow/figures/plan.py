"""Which figures an outcome has, and all that each depends on. Quick to import."""

from collections.abc import Iterable

from mrpflow.figures.defaults import default_figures, standard_figures
from mrpflow.figures.drawing import Drawing
from mrpflow.study.catalogue import catalogue
from mrpflow.study.figures import Figure
from mrpflow.study.schema import Study


def drawings_of(
    study: Study, outcome: str, mark: str | None = None, replicated: Iterable[str] = ()
) -> dict[str, Drawing]:
    """`replicated` names the estimates that are compared with those of another study."""
    figures = study.outcomes[outcome].figures or default_figures(study, outcome)
    drawn = {plot.table for figure in figures.values() for plot in figure.plots}
    standard = standard_figures(study, outcome, list(replicated))
    figures = {
        name: each for name, each in standard.items() if each.plots[0].table not in drawn
    } | figures
    return {name: _drawing(study, outcome, figures[name], mark) for name in sorted(figures)}


def _drawing(study: Study, name: str, figure: Figure, mark: str | None) -> Drawing:
    outcome = study.outcomes[name]
    sources = [source for plot in figure.plots for source in plot.sources]
    owners = {name, *(source.outcome for source in sources if source.outcome)}
    catalogues = {owner: catalogue(study, owner) for owner in owners}
    tables = {
        source.path(name): catalogues[source.outcome or name][str(source.table)]
        for source in sources
    }
    # An estimate that subtracts another outcome carries that outcome's caveat too.
    owners |= {
        estimate.minus_outcome
        for estimate in outcome.estimates
        if estimate.minus_outcome and f"{name}/estimates/{estimate.stem}" in tables
    }
    notes = {note for owner in owners if (note := study.outcomes[owner].note)}
    graphed = {plot.model for plot in figure.plots if plot.kind == "graph"}
    by_model = any("model" in table.keys for table in tables.values())
    return Drawing(
        figure=figure,
        outcome=name,
        label=outcome.label or name,
        notes=sorted(note for note in notes if not any(note in other for other in notes - {note})),
        mark=mark,
        variables=study.variables,
        tables=tables,
        formulas={model: outcome.models[model].formula for model in graphed},
        priors=outcome.priors if graphed else None,
        model_labels={
            key: each.label for key, each in outcome.models.items() if each.label and by_model
        },
    )
