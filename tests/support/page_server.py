"""`decidedly ui` in a process of its own, and a scripted model for it to ask."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx2
from loopback import Loopback, system_one

KEY = "secret-of-the-page-tests"
VOCABULARY = "the sky is blue green sea"
REPLY = ["the", "sky", "is", "blue"]
FAVOURITES = {"sepia", "monospace", "giant", "600", "New", "New York", "<b>large</b>"}


@contextmanager
def running_ui(*flags, setup=""):
    """Start `decidedly ui`, and yield its process.

    The process is given the address that it printed as `url`, and the parts of that address as
    `origin` and `token`. `setup` is code that it runs first.
    """
    program = f"{setup}\nfrom decidedly.cli.main import run\nrun()"
    command = [sys.executable, "-c", program, "ui", "--port", "0", *flags]
    keys = {"TYPESAFE_API_KEY": KEY, "TYPESAFE_BASE_URL": "http://127.0.0.1:9"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | keys) as ui:
        try:
            greeting = ui.stderr.readline()
            address = re.search(r"(http://\S+)/\?token=(\S+)", greeting)
            assert address, greeting
            ui.url, ui.origin, ui.token = address.group(0, 1, 2)
            yield ui
        finally:
            ui.terminate()


@contextmanager
def scripted_ui():
    """Start `decidedly ui` on a scripted model, and yield its process with that as `model`."""
    with (
        Loopback(scripted) as model,
        running_ui(*model.flags, "--key-env", "TYPESAFE_API_KEY") as ui,
    ):
        ui.model = model
        yield ui


def client_of(ui):
    """Return an HTTP client that calls a running `decidedly ui` with its token."""
    headers = {"Authorization": f"Bearer {ui.token}"}
    return httpx2.Client(base_url=ui.origin, headers=headers, trust_env=False, timeout=60)


def scripted(call):
    """Compose REPLY, with "green" as each word's best rival, and otherwise prefer FAVOURITES."""
    state = call.body["state"]
    if "refuse me" in str(state):
        return 400, {"detail": f"No, and your key is {KEY}"}
    words_so_far = len(state.get("draft", "").split()) if isinstance(state, dict) else 0

    def weight(question, option):
        if question["type"] == "score":
            return float(option == "3")
        if "next" not in call.body["questions"]:
            if option not in FAVOURITES:
                return 1
            return 60 if " " in option else 50  # "New York" beats "New"
        if words_so_far < len(REPLY):
            return {REPLY[words_so_far]: 60, "green": 30}.get(option, 1)
        return float(option == "(end)")

    yes = 0.1 if "unsaid" in call.body["questions"] else 0.9
    return system_one(call.body, noul=lambda question: yes, weight=weight)
