"""`decidedly ui` in a process of its own, and a scripted model for it to ask."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

from loopback import Loopback, system_one

KEY = "secret-of-the-page-tests"
VOCABULARY = "the sky is blue green sea"
REPLY = ["the", "sky", "is", "blue"]
FAVOURITES = {"sepia", "monospace", "giant", "600", "New", "New York", "<b>large</b>"}


@contextmanager
def running_ui(*flags):
    """Yields the process, with the page's address as `url`."""
    command = [sys.executable, "-m", "decidedly", "ui", "--port", "0", *flags]
    keys = {"TYPESAFE_API_KEY": KEY, "TYPESAFE_BASE_URL": "http://127.0.0.1:9"}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | keys) as ui:
        try:
            greeting = ui.stderr.readline()
            assert "http://" in greeting, greeting
            ui.url = re.search(r"http://\S+", greeting)[0]
            yield ui
        finally:
            ui.terminate()


@contextmanager
def scripted_ui():
    """The same, on a scripted model, which is its `model`."""
    with (
        Loopback(scripted) as model,
        running_ui(*model.flags, "--key-env", "TYPESAFE_API_KEY") as ui,
    ):
        ui.model = model
        yield ui


def scripted(call):
    """Says REPLY, with "green" as each word's best rival, and elsewhere likes FAVOURITES."""
    state = call.body["state"]
    if "refuse me" in str(state):
        return 400, {"detail": f"No, and your key is {KEY}"}
    said = len(state.get("draft", "").split()) if isinstance(state, dict) else 0

    def weight(question, option):
        if question["type"] == "score":
            return float(option == "3")
        if "next" not in call.body["questions"]:
            return (60 if " " in option else 50) if option in FAVOURITES else 1
        if said < len(REPLY):
            return {REPLY[said]: 60, "green": 30}.get(option, 1)
        return float(option == "(end)")

    yes = 0.1 if "unsaid" in call.body["questions"] else 0.9
    return system_one(call.body, noul=lambda question: yes, weight=weight)
