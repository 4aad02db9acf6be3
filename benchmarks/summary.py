"""The tables and the figure of docs/speed.md, from the measured runs."""

from pathlib import Path

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from mrpflow.figures import style

CASE_NAMES = {
    "paper-size": "Death penalty, simulated",
    "anes": "Death penalty, ANES",
    "pew": "Vote, Pew",
    "cps": "Turnout, CPS",
    "small": "Small, simulated",
}
SAMPLER_NAMES = {
    "mrpflow": "mrpflow",
    "nutpie": "PyMC with nutpie",
    "stan": "plain Stan",
    "rstanarm": "rstanarm",
}


def best_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Medians over seeds. A peer that was run with several settings keeps its fastest."""
    runs = runs.dropna(subset="cpu_seconds").assign(
        scale_rate=lambda each: each["scale_ess"] / each["cpu_seconds"],
        estimate_rate=lambda each: each["estimate_ess"] / each["cpu_seconds"],
        divergent=lambda each: each["divergences"] / each["transitions"],
        cut_short=lambda each: each["cut_short"].astype(float),
    )
    medians = runs.groupby(["case", "sampler"], as_index=False).median(numeric_only=True)
    medians["peer"] = medians["sampler"].str.partition("-")[0]
    best = medians.loc[medians.groupby(["case", "peer"])["scale_rate"].idxmax()]
    order = pd.MultiIndex.from_product([CASE_NAMES, SAMPLER_NAMES], names=["case", "peer"])
    return best.set_index(["case", "peer"]).reindex(order).dropna(subset="scale_rate")


def sampler_table(best: pd.DataFrame) -> str:
    lines = [
        "| Fit | Sampler | Worst scale | mrpflow's lead | Worst estimate | Divergent | Peak MB "
        "| Mean gap |",
        "|---|---|--:|--:|--:|--:|--:|--:|",
    ]
    for (case, peer), run in best.iterrows():
        lead = best.loc[(case, "mrpflow"), "scale_rate"] / run["scale_rate"]
        cells = [
            CASE_NAMES[case] if peer == "mrpflow" else "",
            run["sampler"] + (" (cut short)" if run["cut_short"] else ""),
            _rounded(run["scale_rate"]),
            "" if peer == "mrpflow" else f"{_rounded(lead)}x",
            _rounded(run["estimate_rate"]),
            f"{run['divergent']:.2%}",
            f"{run['peak_mb']:,.0f}",
            f"{run['mean_gap']:.4f}",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def stage_table(stages: pd.DataFrame) -> str:
    sizes = list(stages["size"].unique())
    costs = [f"{row.cpu_seconds:,.0f} s, {row.peak_mb:,.0f} MB" for row in stages.itertuples()]
    table = stages.assign(cost=costs).pivot(index="rule", columns="size", values="cost")
    lines = [f"| Rule | {' | '.join(sizes)} |", "|---|" + "--:|" * len(sizes)]
    for rule, row in table.loc[stages["rule"].unique(), sizes].fillna("").iterrows():
        lines.append(f"| {rule} | {' | '.join(row)} |")
    return "\n".join(lines)


@matplotlib.rc_context(style.SETTINGS)
def draw_rates(best: pd.DataFrame, target: Path) -> None:
    figure = Figure(figsize=(style.WIDTH, 2.9), layout="constrained")
    axes = figure.subplots()
    for peer, colour, marker in zip(SAMPLER_NAMES, style.COLOURS, style.MARKERS, strict=False):
        rates = best["scale_rate"][best.index.get_level_values("peer") == peer].droplevel("peer")
        rows = [list(CASE_NAMES).index(case) for case in rates.index]
        axes.scatter(rates, rows, c=colour, marker=marker, label=SAMPLER_NAMES[peer], zorder=3)
    axes.set_yticks(range(len(CASE_NAMES)), CASE_NAMES.values(), color=style.INK, size=style.TEXT)
    axes.set(xscale="log", ylim=(len(CASE_NAMES) - 0.5, -0.5))
    axes.xaxis.set_major_formatter("{x:,g}")
    axes.set_xlabel("Effective draws of the worst scale per CPU-second (log scale)")
    axes.grid(color=style.RULE, linewidth=0.6)
    figure.legend(loc="outside upper center", ncols=len(SAMPLER_NAMES), frameon=False)
    figure.savefig(target, dpi=style.DPI)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"
