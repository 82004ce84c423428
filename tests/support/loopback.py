"""A scripted HTTP server on loopback, and a way to script System One replies."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Call:
    path: str
    headers: Message
    body: dict


class Loopback(ThreadingHTTPServer):
    """`reply(call)` gives a body, or (status, body), or (status, body, headers)."""

    request_queue_size = 128

    def __init__(self, reply):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.reply = reply
        self.calls = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.flags = ["--model", "systemone:test", "--base-url", self.url, "--rate-limit", "5000"]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def do_GET(self):
        self._answer({})

    def _answer(self, body):
        call = Call(self.path, self.headers, body)
        self.server.calls.append(call)
        reply = self.server.reply(call)
        status, body, *headers = reply if isinstance(reply, tuple) else (200, reply)
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header(
                "Content-Type", "text/html" if isinstance(body, str) else "application/json"
            )
            self.send_header("Content-Length", str(len(content)))
            for name, value in (headers[0] if headers else {}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def system_one(body, noul=lambda question: 0.5, weight=lambda question, option: 1.0):
    """A reply to a request's body. Weights are normalised, unless they are all zero."""
    answers = {}
    for name, question in body["questions"].items():
        kind = question["type"]
        if kind == "noul":
            answers[name] = {"type": kind, "noul": noul(question)}
            continue
        criteria = question["criteria"]
        options = list(criteria) if kind == "choice" else [str(n) for n in range(len(criteria))]
        read = _with_objects(question)
        weights = [weight(read, option) for option in options]
        total = sum(weights) or 1.0
        shares = {option: w / total for option, w in zip(options, weights, strict=True)}
        answers[name] = {"type": kind, "probabilities": shares, "confidence": 0.5}
        if kind == "choice":
            answers[name]["choice"] = options[0]
        else:
            answers[name] |= {"score": 0.0, "legend": dict(zip(options, criteria, strict=True))}
    return {"model": "test-1.0", "answers": answers, "usage": {}}


def _with_objects(question):
    """A description that is an object travels as JSON."""
    if question["type"] != "choice":
        return question
    criteria = {
        name: json.loads(about) if isinstance(about, str) and about.startswith('{"') else about
        for name, about in question["criteria"].items()
    }
    return question | {"criteria": criteria}
