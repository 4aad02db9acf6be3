import json
import shutil

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.special import expit

from mrpflow.cli.main import main
from mrpflow.errors import InputError
from mrpflow.posterior.draws import Draws
from mrpflow.registration.noise import EffectiveDraws, standard_errors
from mrpflow.registration.verify import Verdict, verify
from mrpflow.tables import read_csv, write_csv

DRAWS, AUTOCORRELATION = 1200, 0.5
ESS = DRAWS * (1 - AUTOCORRELATION) / (1 + AUTOCORRELATION)
TABLE = "study/vote/estimates/area.csv"


def chains(rows, seed):
    noise = np.random.default_rng(seed).normal(size=(rows, DRAWS + 20))
    return lfilter([np.sqrt(1 - AUTOCORRELATION**2)], [1, -AUTOCORRELATION], noise)[:, 20:]


def summary(values):
    return Draws(pd.DataFrame({"area": [f"{i:02}" for i in range(len(values))]}), values).summary()


def write_run(folder, seed, rows=30, ess=ESS):
    """Shares from nearly normal to very skewed, from chains whose ESS is known."""
    logits = np.linspace(0, -6, rows)[:, None] + np.linspace(0.1, 1, rows)[:, None] * chains(
        rows, seed
    )
    table = summary(expit(logits)).assign(n=12, raw=0.25, population=1000)
    write_csv(table, folder / TABLE)
    diagnostics = pd.DataFrame({"quantity": "area[" + table["area"] + "]", "kind": "estimate"})
    write_csv(diagnostics.assign(ess_bulk=ess, ess_tail=ess), folder / "study/vote/diagnostics.csv")
    write_csv(pd.DataFrame({"cpu_seconds": [seed]}), folder / "study/vote/fits.csv")
    return folder


def edit(folder, change):
    write_csv(change(read_csv(folder / TABLE, ["area"])), folder / TABLE)


def shift(table, column, by, row=3):
    return table.assign(**{column: table[column] + by * (table.index == row)})


@pytest.fixture
def runs(tmp_path):
    return write_run(tmp_path / "recorded", 1), write_run(tmp_path / "rerun", 1)


def test_the_stated_errors_match_the_scatter_of_independent_reruns():
    values = np.random.default_rng(0).normal(size=(2000, 400))
    for transform, most in ((lambda x: x, 1.5), (np.exp, 2.5)):
        table = summary(transform(values)).drop(columns="area")
        stated = standard_errors(table, table, EffectiveDraws(400, 400), False).median()
        assert (stated / table.std()).between(0.85, most).all(), stated / table.std()


def test_thousands_of_rows_from_other_draws_are_within_error(tmp_path):
    found = verify(write_run(tmp_path / "a", 1, 3000), write_run(tmp_path / "b", 2, 3000))
    assert found.verdict == Verdict.WITHIN_MONTE_CARLO_ERROR
    assert 2.5 < found.tables[0].worst[0].errors < found.limit < 5.6


def test_an_sd_that_one_draw_in_a_long_tail_has_moved_is_within_error(tmp_path):
    for seed, side in enumerate("ab"):
        scales = np.abs(np.random.default_rng(seed).standard_t(3, size=(500, 400)))
        write_csv(summary(scales), tmp_path / side / "parameters.csv")
    assert verify(tmp_path / "a", tmp_path / "b").verdict == Verdict.WITHIN_MONTE_CARLO_ERROR


def test_timings_work_files_and_the_order_of_rows_do_not_count(runs):
    recorded, rerun = runs
    write_csv(pd.DataFrame({"cpu_seconds": [9]}), rerun / "study/vote/fits.csv")
    write_csv(pd.DataFrame({"peak_mb": [9]}), recorded / "study/work/benchmarks.csv")
    (recorded / "study/work/study.json").touch()
    edit(rerun, lambda table: table[::-1])
    for level in (".", "study", "study/vote", "study/vote/estimates"):
        assert verify(recorded / level, rerun / level).verdict == Verdict.IDENTICAL


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda t: shift(t, "mean", t["sd"] / 2), "03: mean was"),
        (lambda t: shift(t, "q97.5", 3 * t["sd"]), "03: q97.5 was"),
        (lambda t: shift(t, "sd", -t["sd"] / 2), "03: sd was"),
        (lambda t: shift(t, "n", 1), "03: n was 12, is 13"),
        (lambda t: shift(t, "population", 1), "03: population was 1000, is 1001"),
        (lambda t: t.assign(raw=t["raw"].mask(t.index == 3)), "03: raw was 0.25, is blank"),
        (lambda t: t.assign(mean=t["mean"].mask(t.index == 3)), "is blank"),
        (lambda t: t.drop(3), "the rerun lacks 1 of the rows, such as 03"),
        (lambda t: t[:0], "the rerun lacks 30 of the rows"),
        (lambda t: pd.concat([t, t[3:4]]), "the record lacks 1 of the rows, such as 03"),
        (lambda t: t.drop(columns="n"), "the rerun has no column n"),
        (lambda t: t.assign(data="blind rehearsal"), "marked 'blind rehearsal'"),
    ],
)
def test_a_real_change_is_different_and_named(runs, capsys, change, shown):
    edit(runs[1], change)
    assert main(["verify", *map(str, runs)]) == 1
    printed = capsys.readouterr().out
    assert shown in printed
    assert printed.endswith("The rerun is different.\n")


def test_the_recorded_effective_draws_set_the_tolerance(tmp_path):
    verdicts = []
    for ess in (400, 40_000):
        recorded, rerun = (write_run(tmp_path / f"{side}{ess}", 1, ess=ess) for side in "ab")
        edit(rerun, lambda table: shift(table, "mean", table["sd"] / 10))
        found = verify(recorded, rerun)
        assert found.tables[0].worst[0].errors == pytest.approx(0.1 / np.sqrt(2 / ess), rel=0.01)
        verdicts.append(found.verdict)
    assert verdicts == [Verdict.WITHIN_MONTE_CARLO_ERROR, Verdict.DIFFERENT]


def test_a_record_of_some_tables_and_columns_is_enough(tmp_path, capsys):
    recorded, rerun = write_run(tmp_path / "a", 1), write_run(tmp_path / "b", 2)
    (recorded / "study/vote/diagnostics.csv").unlink()
    edit(recorded, lambda table: table[["area", "mean"]])
    shutil.copy(rerun / TABLE, rerun / "study/vote/estimates/more.csv")
    assert main(["verify", str(recorded), str(rerun)]) == 0
    assert "Tables: 1 within Monte Carlo error." in capsys.readouterr().out
    assert verify(rerun, recorded).tables[1].faults == ["the rerun has no such table"]


def test_a_population_of_voters_is_itself_an_estimate(runs):
    study = {"outcomes": {"vote": {"among": "turnout"}}}
    (runs[1] / "study/provenance.json").write_text(json.dumps({"study": study}))
    edit(runs[1], lambda table: shift(table, "population", 5))
    assert verify(*runs).verdict == Verdict.WITHIN_MONTE_CARLO_ERROR


def test_nothing_to_compare_is_an_error_and_no_success(runs, tmp_path):
    recorded, rerun = runs
    (tmp_path / "empty").mkdir()
    for folders, message in (
        ((tmp_path / "empty", rerun), "holds no table"),
        ((recorded, rerun / "study"), "same level"),
        ((recorded, recorded), "named twice"),
        ((recorded, tmp_path / "absent"), "not a folder"),
    ):
        with pytest.raises(InputError, match=message):
            verify(*folders)
    (recorded / TABLE).write_bytes(b"")
    with pytest.raises(InputError, match="not a table"):
        verify(recorded, rerun)
