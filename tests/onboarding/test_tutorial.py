import re
import runpy

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support.tutorial import BLOCKS, PAGE, follow

from mrpflow.resources import ROOT

FIRST_RUN = next(at for at, (_, text) in enumerate(BLOCKS) if text.startswith("mrpflow run"))


def test_the_tutorial_gets_as_far_as_a_study_that_is_ready(tmp_path):
    ready = ("text", "The study is ready to run.")
    folder = follow(tmp_path, [*BLOCKS[:FIRST_RUN], ready])
    assert not (folder / "results").exists()


@pytest.mark.slow
def test_the_tutorial_ends_with_a_map_and_estimates_near_the_truth(tmp_path):
    folder = follow(tmp_path)
    for named in re.findall(r"`(results/[^`]+)`", PAGE):
        assert (folder / named).exists(), named
    report = (folder / "results/study/report.html").read_text(encoding="utf-8")
    assert "map-province" in report
    assert "Simulated data, from a made-up country." in report

    cells = runpy.run_path(str(ROOT / "docs/example/make.py"))["cells"]()
    cells = cells[cells["Age group"] != "15-17"]
    cells = cells.assign(agree=cells["People"] * expit(cells["logit"]))

    def truth(key):
        sums = cells.groupby(key)[["agree", "People"]].sum()
        return sums["agree"] / sums["People"]

    def read(name):
        return pd.read_csv(folder / f"results/study/q1/estimates/{name}.csv")

    # The truth is that of the telephone. Pooling the modes would add about 7 points.
    [overall] = read("overall").itertuples()
    assert (
        abs(overall.mean - cells["agree"].sum() / cells["People"].sum()) < 2.5 * overall.sd < 0.04
    )
    provinces = read("province").set_index("province")
    assert np.abs((provinces["mean"] - truth("Province")) / provinces["sd"]).max(skipna=False) < 3
    [gap] = read("gender-gap").to_dict("records")
    assert 0 < gap["q2.5"] < truth("Sex")["Female"] - truth("Sex")["Male"] < gap["q97.5"]
    by_sex = read("sex").set_index("sex")["mean"]
    assert gap["mean"] == pytest.approx(by_sex["Female"] - by_sex["Male"], abs=1e-5)
