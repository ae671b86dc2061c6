"""A download that fails names its cause. Every server here is a mock on loopback."""

import os
import shutil
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from coursekit.data.downloads import CACHE_VARIABLE, Archive
from coursekit.errors import Problem

NAME = "some_data-1.0-py3-none-any.whl"


@pytest.fixture
def failure(tmp_path, monkeypatch):
    """Return what a student is told, with none of this machine's settings for pip."""
    for name in list(os.environ):
        if name.startswith("PIP_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_CACHE_DIR", "1")
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))

    def download(index, proxy=None):
        monkeypatch.setenv("PIP_INDEX_URL", index)
        if proxy:
            monkeypatch.setenv("HTTPS_PROXY", f"http://{proxy}")
        with pytest.raises(Problem, match=f"fetch {NAME}") as problem:
            Archive("some-data", "1.0", NAME, "0" * 64).path()
        assert "No matching distribution" not in str(problem.value)
        assert not list((tmp_path / "cache").iterdir())
        return str(problem.value)

    return download


@pytest.fixture
def serve():
    servers = []

    def start(status, file_status=None, tls=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(file_status if NAME in self.path else status)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(f'<a href="/{NAME}">{NAME}</a>'.encode())

            do_CONNECT = do_GET

        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        return f"127.0.0.1:{server.server_port}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def nobody():
    """An address of ours at which nothing listens."""
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{silent.getsockname()[1]}"


@pytest.mark.parametrize(
    ("status", "words"), [(403, "proxy refused"), (407, "name and a password")]
)
def test_a_proxy_refuses(failure, serve, nobody, status, words):
    said = failure(f"https://{nobody}", proxy=serve(status))
    assert words in said and str(status) in said


def test_a_proxy_is_not_there(failure, nobody):
    assert "proxy cannot be reached" in failure(f"https://{nobody}", proxy=nobody)


def test_there_is_no_network(failure, nobody):
    assert "you are online" in failure(f"https://{nobody}")


@pytest.mark.parametrize(
    ("page", "file", "words"),
    [
        (403, None, "refused the download"),
        (200, 403, "refused the download"),
        (503, None, "Try again later"),
        (200, 200, "a page of its own"),
    ],
)
def test_the_index_does_not_give_the_file(failure, serve, page, file, words):
    assert words in failure(f"http://{serve(page, file)}")


@pytest.mark.skipif(not shutil.which("openssl"), reason="It makes the certificate.")
def test_a_certificate_is_not_trusted(failure, serve, tmp_path):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=a -keyout k -out c"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "c", tmp_path / "k")
    assert "PIP_CERT" in failure(f"https://{serve(200, tls=tls)}")
