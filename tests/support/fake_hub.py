"""A Hugging Face hub on loopback that serves one folder as every repository but the encoder's."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from huggingface_hub import constants

COMMIT = "c" * 40


class FakeHub(ThreadingHTTPServer):
    """Its weights are marked as Xet's, whose storage refuses every call."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder = folder
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.revisions = {"main": COMMIT}
        self.paths = []

    def stand_in(self, monkeypatch, cache):
        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        status, headers, content = self._reply()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_HEAD = do_POST = do_GET  # noqa: N815

    def _reply(self):
        hub = self.server
        if "gated" in self.path:
            return 401, {"X-Error-Code": "GatedRepo"}, b""
        if self.path == "/xet-token":
            access = {"casUrl": hub.url, "accessToken": "token", "exp": int(time.time()) + 3600}
            names = ("X-Xet-Cas-Url", "X-Xet-Access-Token", "X-Xet-Token-Expiration")
            return 200, dict(zip(names, access.values(), strict=True)), json.dumps(access).encode()
        if self.path == "/api/models/some/model":
            files = [{"rfilename": path.name} for path in hub.folder.iterdir()]
            return 200, {}, json.dumps({"id": "some/model", "siblings": files}).encode()
        if "/resolve/" not in self.path:
            return 403, {}, b""
        revision, name = self.path.partition("/resolve/")[2].split("/", 1)
        if (
            "MiniLM" in self.path
            or revision not in hub.revisions
            or not (hub.folder / name).exists()
        ):
            return 404, {}, b""
        content = (hub.folder / name).read_bytes()
        digest = hashlib.sha256(content).hexdigest()
        headers = {"ETag": digest, "X-Repo-Commit": hub.revisions[revision]}
        if name.endswith(".safetensors"):
            headers |= {"X-Xet-Hash": digest, "X-Xet-Refresh-Route": f"{hub.url}/xet-token"}
        return 200, headers, content

    def log_message(self, *arguments):
        pass
