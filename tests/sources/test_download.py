import hashlib
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import pytest

from mrpflow.errors import InputError
from mrpflow.sources.download import check_hash, download

CONTENT = b"a,b\n1,2\n" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, target):
        target.write(source.read(100 if self.path.endswith("?cut") else -1))


@pytest.fixture
def address(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "poll.csv").write_bytes(CONTENT)
    (tmp_path / "changed.csv").write_bytes(CONTENT + b"3,4\n")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_pinned_file_arrives_whole(address, tmp_path):
    target = tmp_path / "downloads" / "poll.csv"
    download(f"{address}/poll.csv", SHA256, target)
    assert target.read_bytes() == CONTENT
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize(
    ("name", "message"),
    [("changed.csv", "SHA-256"), ("poll.csv?cut", "cut short"), ("absent.csv", "404")],
)
def test_a_failed_download_leaves_nothing(address, tmp_path, name, message):
    with pytest.raises(InputError, match=message):
        download(f"{address}/{name}", SHA256, tmp_path / "downloads" / "poll.csv")
    assert not list((tmp_path / "downloads").iterdir())


def test_a_local_copy_must_match_its_pin(tmp_path):
    (tmp_path / "poll.csv").write_bytes(CONTENT)
    check_hash(tmp_path / "poll.csv", SHA256)
    with pytest.raises(InputError, match="not the file that the study pins"):
        check_hash(tmp_path / "poll.csv", "0" * 64)
