"""The thresholds that a fit must meet, and what to change when it does not."""

from collections.abc import Iterator

import pandas as pd

from mrpflow.errors import InputError
from mrpflow.model.thresholds import LEAST_ESS, MOST_DIVERGENT, MOST_RHAT


def check_convergence(diagnostics: pd.DataFrame, fits: pd.DataFrame) -> None:
    """Raises InputError unless every fit in `fits` passes."""
    problems = [
        f"- {fit['model']}: {problem}"
        for fit in fits.to_dict("records")
        for problem in _problems(diagnostics[diagnostics["model"] == fit["model"]], fit)
    ]
    if problems:
        raise InputError(
            "The sampler has not converged, so no estimate is published. The draws are kept, and "
            "diagnostics.csv lists every quantity.\n" + "\n".join(problems)
        )


def _problems(rows: pd.DataFrame, fit: dict) -> Iterator[str]:
    for_comparison = (rows["kind"] == "deviance").any()
    draws = "comparison.draws" if for_comparison else "sampler.draws"
    if not for_comparison and fit["divergences"] > MOST_DIVERGENT * fit["transitions"]:
        yield (
            f"{fit['divergences']:,} of {fit['transitions']:,} transitions diverged "
            f"({fit['divergences'] / fit['transitions']:.2%}; at most {MOST_DIVERGENT:.2%} may). "
            "Raise `sampler.target_acceptance`, to 0.95 or even 0.99, or narrow `priors.scale`."
        )
    unmixed = rows[rows["rhat"] > MOST_RHAT]
    if len(unmixed):
        worst = unmixed.iloc[unmixed["rhat"].argmax()]
        yield (
            f"R-hat is over {MOST_RHAT} for {_count(unmixed)}; the worst is {worst['rhat']:.3f}, "
            f"for {worst['quantity']}. Raise `{draws}`. If that does not help, the data say little "
            "about this term: narrow `priors.scale`, or remove the term."
        )
    enough = rows["ess_bulk"].astype(float) / rows["kind"].astype(str).map(LEAST_ESS).astype(float)
    if (enough < 1).any():
        worst = rows.iloc[enough.argmin()]
        yield (
            f"too few effective draws for {_count(rows[enough < 1])}; {worst['quantity']} has "
            f"{int(worst['ess_bulk'])} and needs {LEAST_ESS[worst['kind']]}. Raise `{draws}` "
            f"(this fit kept {fit['draws']:,}), or `sampler.max_extension`, which lets a slow "
            "chain run on."
        )


def _count(rows: pd.DataFrame) -> str:
    return "1 quantity" if len(rows) == 1 else f"{len(rows):,} quantities"
