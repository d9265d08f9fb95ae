import hashlib
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from disks import FULL, full_disk

from losslab.core.base.messages import Refusal
from losslab.core.data import download
from losslab.core.data.download import Remote, fetch_cifar10

CONTENT = bytes(range(256)) * 400
HALF = len(CONTENT) // 2


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, asked = self.server, self.headers["Range"]
        server.ranges.append(asked)
        if server.manner == "gone":
            self.send_error(404)
            return
        if server.manner == "login page":
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"<html>Please sign in</html>")
            return
        start = int(asked[6:-1]) if asked and server.manner != "no ranges" else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(CONTENT) - 1}/{len(CONTENT)}")
        self.end_headers()
        self.wfile.write(CONTENT[start : HALF if server.manner in ("drops", "stalls") else None])
        if server.manner == "stalls":
            server.released.wait(20)

    def log_message(self, *details):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.manner, server.ranges, server.released = "", [], threading.Event()
        url = f"http://127.0.0.1:{server.server_port}/set.tar.gz"
        server.remote = Remote(url, len(CONTENT), hashlib.md5(CONTENT).hexdigest())
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()


def test_it_downloads_once(tmp_path, server):
    shares = []
    for _ in range(2):
        path = fetch_cifar10(tmp_path / "new", shares.append, server.remote)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (CONTENT, [path])
    assert (server.ranges, shares[-1]) == ([None], 1)


def test_a_full_disk_is_named_and_the_download_goes_on_later(tmp_path, server):
    with full_disk(HALF), pytest.raises(Refusal, match=FULL):
        fetch_cifar10(tmp_path, remote=server.remote)
    assert fetch_cifar10(tmp_path, remote=server.remote).read_bytes() == CONTENT
    assert server.ranges == [None, f"bytes={HALF}-"]


@pytest.mark.parametrize("manner", ["", "no ranges"])
def test_it_resumes_after_a_dropped_connection(tmp_path, server, manner):
    server.manner = "drops"
    with pytest.raises(Refusal, match="Try again"):
        fetch_cifar10(tmp_path, remote=server.remote)
    server.manner = manner
    assert fetch_cifar10(tmp_path, remote=server.remote).read_bytes() == CONTENT
    assert server.ranges == [None, f"bytes={HALF}-"]


@pytest.mark.parametrize("have", [0, HALF])
def test_a_login_page_is_named_and_leaves_what_has_arrived(tmp_path, server, have):
    part, server.manner = tmp_path / "set.tar.gz.part", "login page"
    part.write_bytes(CONTENT[:have])
    with pytest.raises(Refusal, match="may need a login"):
        fetch_cifar10(tmp_path, remote=server.remote)
    assert part.read_bytes() == CONTENT[:have]


def test_a_stalled_download_can_be_cancelled(tmp_path, server):
    server.manner, halfway = "stalls", []

    def cancel_while_waiting(share):
        halfway.extend([share] * (share >= 0.5))
        if len(halfway) == 3:
            raise TimeoutError("mine")

    with pytest.raises(TimeoutError, match="mine"):
        fetch_cifar10(tmp_path, cancel_while_waiting, server.remote)
    assert (tmp_path / "set.tar.gz.part").read_bytes() == CONTENT[:HALF]


@pytest.mark.parametrize(("manner", "cause"), [("stalls", "timed out"), ("gone", "Not Found")])
def test_a_failing_server_is_reported(tmp_path, server, monkeypatch, manner, cause):
    monkeypatch.setattr(download, "TIMEOUT", 0.5)
    server.manner = manner
    with pytest.raises(Refusal, match=cause):
        fetch_cifar10(tmp_path, remote=server.remote)


@pytest.mark.parametrize(("change", "cause"), [({"md5": "0"}, "checksum"), ({"size": 5}, "different file")])
def test_a_wrong_file_is_not_kept(tmp_path, server, change, cause):
    with pytest.raises(Refusal, match=cause):
        fetch_cifar10(tmp_path, remote=replace(server.remote, **change))
    assert list(tmp_path.iterdir()) == []
