"""What is settled before any job: settings, raw files and the plan."""

import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from support.tiny import edit_study, write_tiny_study

from mrpflow.errors import InputError
from mrpflow.pipeline import raw, shelf
from mrpflow.pipeline.job import Output
from mrpflow.pipeline.plan import make_plan
from mrpflow.pipeline.raw import find_raw_files
from mrpflow.pipeline.record import Record
from mrpflow.pipeline.settings import Settings
from mrpflow.sources.download import file_hash
from mrpflow.study.load import load_study


def plan_of(study, **config):
    settings = Settings(study=str(study), results=str(study.parent / "results"), **config)
    return make_plan(load_study(study, settings.overrides), settings, download=False)


def test_an_unknown_setting_is_named():
    with pytest.raises(InputError, match=r"'result' is not a setting\. Did you mean 'results'"):
        Settings.from_config({"study": "a", "result": "b"})
    with pytest.raises(InputError, match=r"blind: .*'perhaps'"):
        Settings.from_config({"study": "a", "blind": "perhaps"})


def test_overrides_reach_into_the_study(tmp_path):
    study = write_tiny_study(tmp_path, simulation={"respondents": 500}, imputation={"count": 2})
    changes = {"sampler.draws": "300", "imputation": "null", "seed": 4}
    found = load_study(study, Settings(study="", respondents=700, set=changes).overrides).study
    outcome = found.outcomes["agree"]
    assert (outcome.sampler.draws, outcome.sampler.chains, outcome.imputation) == (300, 2, None)
    assert (found.seed, found.simulation.respondents) == (4, 700)


def test_a_size_never_turns_a_real_study_into_a_simulated_one(tmp_path):
    with pytest.raises(InputError, match=r"respondents: .* is not simulated"):
        plan_of(write_tiny_study(tmp_path), respondents=500)


def test_all_missing_files_are_listed_with_where_to_get_them(tmp_path):
    study = write_tiny_study(tmp_path, files={"late.csv": {"obtain": "Ask the archive."}})
    for name in ("late.csv", "census.csv"):
        (tmp_path / name).unlink()
    with pytest.raises(InputError, match=r"(?s)2 of.*late.csv\s+Ask the archive\.\s+census.csv"):
        plan_of(study)


def test_two_different_files_of_one_name_are_refused(tmp_path):
    study = write_tiny_study(tmp_path / "study")
    write_tiny_study(tmp_path / "same")
    assert plan_of(study, data=str(tmp_path / "same"))
    write_tiny_study(tmp_path / "other", rows=50)
    with pytest.raises(InputError, match=r"other/.*\.csv and .*study/.*\.csv differ"):
        plan_of(study, data=str(tmp_path / "other"))


def test_a_pinned_file_is_downloaded_once_and_always_checked(tmp_path):
    study, data = write_tiny_study(tmp_path), tmp_path / "data"
    served = (tmp_path / "late.csv").rename(tmp_path / "served.csv")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/served.csv"
        edit_study(study, files={"late.csv": {"url": url, "sha256": file_hash(served)}})
        loaded = load_study(study)
        assert find_raw_files(loaded, data, download=False)["late.csv"].sha256 == file_hash(served)
        assert not data.exists()
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert find_raw_files(loaded, data, download=True)["late.csv"].path == data / "late.csv"
    assert find_raw_files(loaded, data, download=True)["late.csv"].size == served.stat().st_size
    (data / "late.csv").write_text("something else")
    with pytest.raises(InputError, match="not the file that the study pins"):
        find_raw_files(loaded, data, download=True)


def test_hashes_are_remembered_but_new_content_under_the_same_date_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(raw, "_SETTLED_SECONDS", -1)
    loaded, poll = load_study(write_tiny_study(tmp_path)), tmp_path / "late.csv"
    find = partial(find_raw_files, loaded, tmp_path, False, cache=tmp_path / "hashes.json")
    before, status = find(), poll.stat()
    with monkeypatch.context() as patch:
        patch.delattr(raw.downloads, "file_hash")
        assert find() == before
    while poll.stat().st_ctime_ns == status.st_ctime_ns:
        poll.write_text(poll.read_text().upper())
        os.utime(poll, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert find()["late.csv"].sha256 == file_hash(poll) != before["late.csv"].sha256


def test_only_what_is_compared_is_built_of_a_replicated_study(tmp_path):
    write_tiny_study(tmp_path, name="first")
    plan = plan_of(write_tiny_study(tmp_path, name="second", replicates="first"))
    theirs = {job.output.rule for job in plan.needed() if job.output.root.name == "first"}
    assert {"chain", "gate"} <= theirs
    assert not {"figures", "report"} & theirs


def test_only_the_latest_unused_chains_are_kept(tmp_path):
    chain = Output(tmp_path, "chain", "agree/main/1")
    costs = dict.fromkeys(("load_mb", "cpu_seconds", "wall_seconds", "peak_mb"), 1)
    for age, key in enumerate("abc"):
        Record(key=key, files={}, **costs).save(chain.folder)
        shelf.put_away(chain)
        os.utime(tmp_path / "work" / shelf.SHELF / key, (age, age))
    shelf.trim(tmp_path, 2)
    assert shelf.take_back(chain, "a") is None
    assert shelf.take_back(chain, "b") == Record.load(chain.folder)
    assert Record.load(chain.folder).key == "b"
