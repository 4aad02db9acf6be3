"""The small tables that let a reader judge the results: sample, convergence, comparison, checks."""

from collections.abc import Iterator

import pandas as pd

from mrpflow.figures.words import heading, listed, noun, write_number
from mrpflow.model.thresholds import LEAST_ESS, MOST_DIVERGENT, MOST_RHAT
from mrpflow.report.outcome import Results, Sheet
from mrpflow.study.analysis import table_name
from mrpflow.study.figures import Unit

GATE = (
    f"No estimate is published unless its fit has at most {MOST_DIVERGENT:.2%} divergent "
    f"transitions, no R-hat above {MOST_RHAT}, and at least {LEAST_ESS['scale']} effective draws "
    f"for each parameter and {LEAST_ESS['estimate']} for each estimate. A fit on the training part "
    "is judged on its deviances alone."
)
_ACTIONS = ["read", "dropped", "kept", "imputed"]


def _number(value: float, decimals: int = 0, unit: Unit = "number") -> str:
    return "" if pd.isna(value) else write_number(value, unit, decimals)


def sample(results: Results) -> list[Sheet]:
    table = results.table("sample")
    totals = table.pivot_table("rows", "source", "action", "sum", sort=False, fill_value=0)
    totals = totals.reindex(columns=_ACTIONS, fill_value=0)
    titles = [poll.title for poll in results.outcome.polls]
    polls = totals[totals.index.isin(titles)].sum()
    intro = f"The polls hold {polls['read']:,.0f} rows, and {polls['kept']:,.0f} are used."
    if polls["imputed"]:
        intro += f" In {polls['imputed']:,.0f} of those, a missing answer is imputed."
    if counted := [poll.title for poll in results.outcome.polls if poll.counts]:
        intro += f" In {listed(counted)}, a row counts the respondents of a whole group."
    rows = [[str(source), *map(_number, counts)] for source, counts in totals.iterrows()]
    sheets = [Sheet(["Source", *map(str.title, _ACTIONS)], rows, intro=intro)]
    changed = table[table["action"].isin(["dropped", "imputed"]) & (table["rows"] > 0)]
    if len(changed):
        changed = changed.assign(census=~changed["source"].isin(titles))
        reasons = changed.groupby(["census", "action", "reason"])["rows"].sum().reset_index()
        reasons = reasons.sort_values(["census", "action", "rows"], ascending=[True, True, False])
        rows = [
            [f"{'Census' if census else 'Polls'}: {action}", why, _number(count)]
            for census, action, why, count in reasons.to_numpy()
        ]
        sheets.append(Sheet(["What", "Why", "Rows"], rows, 2))
    return sheets


def convergence(results: Results) -> list[Sheet]:
    diagnostics, rows = results.table("diagnostics"), []
    for _, fit in results.table("fits").iterrows():
        own = diagnostics[diagnostics["model"] == fit["model"]]
        sampled = fit["method"] == "bayes"
        rows.append(
            [
                results.model_name(fit["model"]) + " (no chains to judge)" * (not sampled),
                _number(fit["draws"]),
                _number(fit["divergences"]) * sampled,
                _number(own["rhat"].max(), 3),
                _number(own["ess_bulk"].min()),
            ]
        )
    return [Sheet(["Fit", "Draws", "Divergent", "Worst R-hat", "Fewest effective draws"], rows)]


def comparison(results: Results) -> list[Sheet]:
    if not results.has("comparison"):
        return []
    table = results.table("comparison")
    best = results.model_name(table["model"].iloc[table["rank"].argmin()])
    close = table[(table["rank"] > 1) & (-table["lpd_difference"] < 2 * table["lpd_difference_se"])]
    intro = f"On the people who were held out, the best predictions came from “{best}”."
    if len(close):
        names = listed([f"“{results.model_name(model)}”" for model in close["model"]])
        intro += f" Within two standard errors of it: {names}."
    columns = {
        "lpd_difference": ("Log density, to best", 1),
        "lpd_difference_se": ("Its standard error", 1),
        "deviance_train": ("Deviance, training", 0),
        "deviance_test": ("Deviance, test", 0),
        "pd": ("pD", 0),
        "dic": ("DIC", 0),
    }
    rows = [
        [
            results.model_name(row["model"]),
            *(_number(row[name], columns[name][1]) for name in columns),
        ]
        for _, row in table.iterrows()
    ]
    return [Sheet(["Model", *(title for title, _ in columns.values())], rows, intro=intro)]


def checks(results: Results) -> list[Sheet]:
    parts = (_predictive, _imputation, _calibration, _recovery)
    return [sheet for part in parts for sheet in part(results) if sheet.rows]


def _predictive(results: Results) -> Iterator[Sheet]:
    rows = []
    for keys in results.outcome.checks:
        table = results.table(f"checks/{table_name(keys)}").dropna(subset="raw")
        inside = table["raw"].between(table["q2.5"] - 1e-6, table["q97.5"] + 1e-6)
        name = listed([noun(key, results.variables) for key in keys]) or "everybody"
        rows.append([name, _number(len(table)), _number(inside.mean(), 0, "share")])
    intro = (
        "The model replicates the polls many times. If it fits, about 95% or more of the raw "
        "shares lie within the middle 95% of their replications."
    )
    yield Sheet(["Groups by", "With five or more respondents", "Within"], rows, intro=intro)


def _imputation(results: Results) -> Iterator[Sheet]:
    if results.has("imputation"):
        rows = [
            [
                heading(str(name), results.variables),
                _number(own["missing"].max()),
                _number(own["rhat"].max(), 2),
            ]
            for name, own in results.table("imputation").groupby("variable", sort=False)
        ]
        intro = "The chains that impute missing answers agree where R-hat is near 1."
        yield Sheet(["Variable", "Missing", "Worst R-hat"], rows, intro=intro)


def _calibration(results: Results) -> Iterator[Sheet]:
    if results.has("calibration"):
        rows = []
        for model, own in results.table("calibration").groupby("model", sort=False):
            gaps = 100 * (own["uncalibrated"] - own["target"])
            sizes = (gaps.mean(), gaps.abs().mean(), gaps.abs().max())
            rows.append([results.model_name(str(model)), *(_number(size, 1) for size in sizes)])
        intro = "Before calibration, the areas missed their official results by this many points."
        yield Sheet(["Model", "Mean error", "Mean miss", "Worst miss"], rows, intro=intro)


def _recovery(results: Results) -> Iterator[Sheet]:
    if results.has("recovery"):
        rows = [
            [
                row["estimate"],
                _number(row["coverage"], 0, "share"),
                *(_number(100 * row[name], 1) for name in ("rmse", "rmse_raw")),
            ]
            for _, row in results.table("recovery").iterrows()
        ]
        intro = "Against the simulated truth. Errors are root mean squares, in points."
        columns = [
            "Estimates",
            "Intervals that hold it",
            "Error of the model",
            "Error of raw shares",
        ]
        yield Sheet(columns, rows, intro=intro)
