"""Models come from the hub or a folder, and a damaged one is never used."""

import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from inspector.base.models import MODEL_FILES, RESNET, ModelError, ModelFile, model_path
from tests.support import ROOT, run

WEIGHTS = b"weights" * 1000
TINY = ModelFile("someone/tiny", "a" * 40, "model.bin", hashlib.sha256(WEIGHTS).hexdigest())
FETCH = f"""
from inspector.base.models import *
fractions = []
try:
    path = model_path({TINY!r}, lambda stage, fraction: fractions.append(fraction))
    print(path.stat().st_size, fractions[-1:])
except ModelError as error:
    print("missing:", error)
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.credentials.append(self.headers["Authorization"])
        self.send_response(200)
        self.send_header("X-Repo-Commit", TINY.revision)
        self.send_header("ETag", TINY.sha256)
        self.send_header("Content-Length", str(len(self.server.body)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub():
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        server.body, server.credentials = WEIGHTS, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetched(hub, cache, **variables):
    """In another process, because the hub's client reads its settings when it is imported."""
    address = f"http://127.0.0.1:{hub.server_port}"
    variables |= {"HF_ENDPOINT": address, "HF_HOME": str(cache), "HF_HUB_CACHE": str(cache)}
    variables |= {"HF_TOKEN": "made-up", "INSPECTOR_MODELS": "", "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-c", FETCH]
    return subprocess.check_output(command, env=os.environ | variables, cwd=ROOT, text=True).strip()


@pytest.mark.slow
def test_a_damaged_download_is_named_and_replaced_and_a_sound_one_needs_no_network(hub, tmp_path):
    assert fetched(hub, tmp_path, HF_HUB_OFFLINE="1").startswith("missing:")
    hub.body = WEIGHTS[::-1]
    message = fetched(hub, tmp_path)
    assert all(part in message for part in ("missing:", "damaged", TINY.name))
    hub.body = WEIGHTS
    assert fetched(hub, tmp_path) == "7000 [1]"
    assert set(hub.credentials) == {None}
    hub.credentials.clear()
    assert (fetched(hub, tmp_path), hub.credentials) == ("7000 []", [])


@pytest.mark.parametrize("content", [None, WEIGHTS[:-1]], ids=["missing", "damaged"])
def test_a_bad_file_in_the_folder_is_named(content, tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MODELS", str(tmp_path))
    path = TINY.path_in(tmp_path)
    if content:
        path.parent.mkdir(parents=True)
        path.write_bytes(content)
    with pytest.raises(ModelError) as caught:
        model_path(TINY)
    assert caught.value.file == str(path)


@pytest.mark.slow
def test_the_command_fills_a_folder_with_the_real_models_and_mends_it(tmp_path, monkeypatch):
    monkeypatch.setenv("INSPECTOR_MODELS", str(tmp_path))
    RESNET.path_in(tmp_path).parent.mkdir(parents=True)
    RESNET.path_in(tmp_path).write_bytes(b"cut short")
    assert run("models", "-o", tmp_path).exit_code == 0
    assert [model_path(model) for model in MODEL_FILES] == [model.path_in(tmp_path) for model in MODEL_FILES]
