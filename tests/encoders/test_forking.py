"""A worker that is forked from a process that uses an encoder, as by `gunicorn --preload`."""

import os
import subprocess
import sys

# Each child leaves through the interpreter's own exit, which frees whatever it inherited.
PROGRAM = """
import itertools, os, signal, sys, threading
import decidedly
from decidedly.encoders.encoder import shared_encoder

criteria = {"billing": None, "weather": None}
question = {"team": {"type": "choice", "instructions": "Which?", "criteria": criteria}}

def ask(text):
    return decidedly.ask(text, question, model="embed").answers["team"].value

def fork(work):
    child = os.fork()
    if child == 0:
        signal.alarm(120)
        assert not work or ask("An invoice is wrong") == "billing"
        sys.exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)

def embed_until_stopped():
    for number in itertools.count():
        shared_encoder().vectors([f"{number} " + "word " * 200])
        started.set()
        if stopped.is_set():
            return

ask("I was charged twice")
fork(work=False)
started, stopped = threading.Event(), threading.Event()
thread = threading.Thread(target=embed_until_stopped, daemon=True)
thread.start()
started.wait()
fork(work=True)
stopped.set()
thread.join()
print(ask("It rains"))
"""


def test_a_child_forked_after_or_during_an_embedding_works_and_exits():
    environment = os.environ | {"DECIDEDLY_THREADS": "2"}  # With one, there is no pool to inherit.
    ended = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True
    )
    assert ended.stdout.split() == ["0", "0", "weather"], ended.stderr
