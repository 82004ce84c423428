"""What every command has in common."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main
from loopback import system_one

import decidedly
from decidedly.cli.main import app

HEAVY = {
    "numpy",
    "scipy",
    "onnx",
    "onnxruntime",
    "tokenizers",
    "huggingface_hub",
    "wordfreq",
    "typesafe_sdk",
    "openai",
    "fastapi",
    "uvicorn",
    "torch",
}


def commands(command=None, name=""):
    command = command or typer.main.get_command(app)
    found = {name: command}
    for word, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{name} {word}".strip())
    return found


def program(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.run([sys.executable, "-m", "decidedly", *arguments], **options)


def test_help_imports_no_heavy_package():
    log = program("talk", "--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY


@pytest.mark.parametrize("name", commands())
def test_every_help_shows_an_example(cli, name):
    result = cli(*name.split(), "--help")
    assert result.status == 0
    assert "Example: decidedly" in result.out


def test_bare_version_and_a_typo(cli):
    assert "Example: decidedly say" in cli().out
    assert cli("--version").out == f"decidedly {decidedly.__version__}\n"
    assert cli("tlak").refuses("talk")


def test_the_shell_completes_commands():
    asking = {
        "_DECIDEDLY_COMPLETE": "complete_bash",
        "COMP_WORDS": "decidedly di",
        "COMP_CWORD": "1",
    }
    assert program(env=os.environ | asking).stdout.split() == ["diffuse"]


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = program("settings", stdout=writer)
    os.close(writer)
    assert result.stderr == ""


def test_no_color_is_honoured():
    def colours(**variables):
        return (
            "\x1b[31m"
            in program(
                "talk", " ", env=os.environ | {"FORCE_COLOR": "1", "TERM": "xterm"} | variables
            ).stderr
        )

    assert colours(NO_COLOR="")
    assert not colours(NO_COLOR="1")


def test_users_text_cannot_drive_the_terminal(cli, serve):
    flags = serve(lambda call: system_one(call.body)).flags
    result = cli("say", "Hi", "--prefix", "\x1b[2J[bold]x[/]", "--max-words", 2, "-v", *flags)
    assert "\x1b" not in result.out + result.err
    assert result.out.startswith("\\x1b[2J[bold]x[/]")


@pytest.mark.parametrize("flags", [[], ["--context", "-"], ["--context", "notes.txt"]])
def test_say_reads_its_context_from_a_pipe_or_a_file(serve, flags):
    notes = "The Zorblatt festival opens in May."
    Path("notes.txt").write_text(notes)
    server = serve(lambda call: system_one(call.body, weight=lambda q, o: float(o == "Zorblatt")))
    piped = "" if "notes.txt" in flags else notes
    result = program(
        "say", "Which festival?", "--max-words", "1", *flags, *server.flags, input=piped
    )
    assert result.stdout == "Zorblatt\n"  # cut at one word, so without a closing mark
    asked = next(call.body for call in server.calls if "next" in call.body["questions"])
    assert notes in asked["state"]["messages"][-1]["content"]
