import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mrpflow import toolchain
from mrpflow.errors import InputError


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path), "PATH": "/usr/bin"})
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))


def make_cmdstan(folder, version="2.39.0"):
    (folder / "bin").mkdir(parents=True)
    (folder / "bin" / "stanc").touch()
    (folder / "makefile").write_text(f"help:\nCMDSTAN_VERSION := {version}\n")
    return folder


def make_conda_cmdstan(prefix):
    cmdstan = make_cmdstan(prefix / "bin" / "cmdstan")
    (prefix / "conda-meta").mkdir()
    (prefix / "bin" / "x86_64-conda-linux-gnu-c++").touch()
    return cmdstan


def test_the_named_cmdstan_comes_before_condas_and_that_before_the_home_folders(tmp_path):
    make_cmdstan(tmp_path / ".cmdstan" / "cmdstan-2.40.0", "2.40.0")
    newest = make_cmdstan(tmp_path / ".cmdstan" / "cmdstan-2.100.0", "2.100.0")
    assert toolchain.activate_cmdstan() == newest
    assert os.environ.pop("CMDSTAN") == str(newest)
    assert "CXX" not in os.environ

    os.environ["CONDA_PREFIX"] = str(tmp_path / "conda")
    in_conda = make_conda_cmdstan(tmp_path / "conda")
    assert toolchain.find_cmdstan() == in_conda

    os.environ["CMDSTAN"] = str(make_cmdstan(tmp_path / "mine", "2.38.0"))
    assert toolchain.find_cmdstan() == tmp_path / "mine"
    assert toolchain.cmdstan_version_in_use() == "2.38.0"


def test_condas_cmdstan_gets_condas_compiler(tmp_path):
    os.environ["CMDSTAN"] = str(make_conda_cmdstan(tmp_path / "conda"))
    toolchain.activate_cmdstan()
    toolchain.activate_cmdstan()
    assert os.environ["PATH"] == f"{tmp_path}/conda/bin:/usr/bin"
    assert os.environ["CXX"] == f"{tmp_path}/conda/bin/x86_64-conda-linux-gnu-c++"


def test_an_old_cmdstan_is_passed_over_and_ours_installed_once(tmp_path, monkeypatch):
    make_cmdstan(tmp_path / ".cmdstan" / "cmdstan-2.30.1", "2.30.1")
    installed = []
    monkeypatch.setattr(
        toolchain,
        "install_from_conda_forge",
        lambda _, at: installed.append(make_conda_cmdstan(at)),
    )
    assert f"cmdstan =={toolchain.cmdstan_version_in_use()}\n" in toolchain.CONDA_PINS.read_text()
    first = toolchain.activate_cmdstan()
    del os.environ["CMDSTAN"]
    assert [toolchain.activate_cmdstan()] == [first] == installed
    assert first.is_relative_to(tmp_path / ".cache" / "mrpflow")


def test_a_wrong_cmdstan_setting_is_named(tmp_path):
    os.environ["CMDSTAN"] = str(tmp_path / "typo")
    with pytest.raises(InputError, match=r"CMDSTAN is .*typo"):
        toolchain.activate_cmdstan()


def test_an_interrupted_build_starts_again_from_nothing():
    def interrupted(folder):
        folder.mkdir()
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        toolchain.build_once("tools", interrupted)
    folder = toolchain.build_once("tools", lambda folder: folder.mkdir())
    assert not (folder / "half").exists()


def test_first_uses_at_once_share_one_build():
    builds, together = [], threading.Barrier(4)

    def build(folder):
        builds.append(folder)
        folder.mkdir()
        threading.Event().wait(0.1)
        (folder / "whole").touch()

    def use(_):
        together.wait()
        return (toolchain.build_once("tools", build) / "whole").exists()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(use, range(4)))
    assert len(builds) == 1


def test_a_cache_that_make_cannot_use_is_refused_before_the_download(tmp_path):
    os.environ["MRPFLOW_CACHE"] = str(tmp_path / "my cache")
    with pytest.raises(InputError, match="Set MRPFLOW_CACHE"):
        toolchain.activate_cmdstan()
