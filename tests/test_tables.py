import pandas as pd
import pytest

from mrpflow.atomic import atomic_path
from mrpflow.tables import read_csv, write_csv


def test_labels_stay_text_and_come_back_whole(tmp_path):
    labels = ["=1+1", "@x", "+a", "-1", "'=a", "NA", "01", "a'; b"]
    write_csv(pd.DataFrame({"label": pd.Categorical(labels), "mean": -0.5}), tmp_path / "t.csv")
    written = [line.split(",")[0] for line in (tmp_path / "t.csv").read_text().splitlines()[1:]]
    assert written == ["'=1+1", "'@x", "'+a", "-1", "''=a", "NA", "01", "a'; b"]
    assert list(read_csv(tmp_path / "t.csv", ["label"])["label"]) == labels


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    target = tmp_path / "t.csv"
    target.write_text("old")
    with pytest.raises(OSError, match="full"), atomic_path(target) as partial:
        partial.write_text("half")
        raise OSError("full")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]
