"""A run with no key reaches for no host, and writes nothing but its own cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from exams import MENU, saved
from huggingface_hub.constants import HF_HOME

from decidedly.files.folders import cache_folder

NO_WAY_OUT = ["unshare", "--map-root-user", "--net"]
WATCHED = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output=sockets.log"]
SCRIPT = """
import decidedly
for model in ("embed", "local:small"):
    print(decidedly.choose("jazz", "menu.json", model=model, cache=False).requests)
"""


def test_local_models_open_no_network_socket_and_leave_no_device_id(cli):
    tools = all(map(shutil.which, ("unshare", "strace")))
    if not tools or subprocess.run([*NO_WAY_OUT, *WATCHED, "true"]).returncode:
        pytest.skip("this needs strace, and the right to make a network namespace")
    for model in ("embed", "local:small"):  # only a first use downloads
        cli("choose", "x", "--options", saved("menu.json", MENU), "--model", model, "--no-cache")
    home = Path("home").resolve()
    home.mkdir()
    kept = {name: os.environ[name] for name in os.environ.keys() & {"PATH", "PYTHONPATH"}}
    folders = {"HOME": str(home), "HF_HOME": HF_HOME, "DECIDEDLY_CACHE": str(cache_folder())}
    command = [*NO_WAY_OUT, *WATCHED, sys.executable, "-c", SCRIPT]
    assert subprocess.check_output(command, env=kept | folders).split() == [b"1", b"1"]
    assert "AF_INET" not in Path("sockets.log").read_text()
    assert not list(home.rglob("*"))
