"""`decidedly ui` in a process of its own, and a scripted model for it to ask."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

from loopback import system_one

REPLY = ["the", "sky", "is", "blue"]
VOCABULARY = "the sky is blue green sea"


@contextmanager
def running_ui(*flags, env=None):
    """Yields the process, with the page's address as `url`."""
    command = [sys.executable, "-m", "decidedly", "ui", "--port", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as process:
        try:
            greeting = process.stderr.readline()
            assert "http://" in greeting, greeting
            process.url = re.search(r"http://\S+", greeting)[0]
            yield process
        finally:
            process.send_signal(signal.SIGTERM)


def scripted(call):
    """Says REPLY, with "green" as every word's best rival. Elsewhere it favours FAVOURITES."""
    state = call.body["state"]
    said = len(state.get("draft", "").split()) if isinstance(state, dict) else 0

    def weight(question, option):
        if question["type"] == "score":
            return float(option == "3")
        if "next" not in call.body["questions"]:
            return 50 if option in FAVOURITES else 1
        if said < len(REPLY):
            return {REPLY[said]: 60, "green": 30}.get(option, 1)
        about = question["criteria"][option]
        return float(isinstance(about, dict) and about.get("role") == "end")

    return system_one(call.body, noul=lambda question: 0.9, weight=weight)


FAVOURITES = {"sepia", "monospace", "giant", "600", "New York", "<b>large</b>"}
