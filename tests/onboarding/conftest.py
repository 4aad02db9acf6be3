import pytest

from mrpflow.cli.main import main


@pytest.fixture
def mrpflow(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, and return all that it printed."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        found = main([str(each) for each in arguments])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run
