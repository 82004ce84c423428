"""The public interface as lines of text. `python tests/surface.py` adds new lines to the record."""

import dataclasses
import inspect
from pathlib import Path

import typer.main
from pydantic import BaseModel

import decidedly
from decidedly.cli.main import app
from decidedly.tasks.compose.catalogue import RECIPES

RECORD = Path(__file__).parent / "samples" / "public-interface.txt"


def commands(command=None, name=""):
    command = command or typer.main.get_command(app)
    found = {name: command}
    for word, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{name} {word}".strip())
    return found


def surface():
    for name, command in commands().items():
        yield f"command {name}".strip()
        for parameter in command.params:
            yield from (f"flag {name} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for name, composer in RECIPES.items():
        yield from (f"setting {name} {setting}" for setting in composer.settings.model_fields)
    for name in decidedly.__all__:
        yield f"python {name}"
        thing = getattr(decidedly, name)
        if isinstance(thing, type) and issubclass(thing, BaseModel):  # also the keys of --json
            yield from (f"field {name}.{field}" for field in thing.model_fields)
        elif inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
            for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
                positional = (
                    f" at {place}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else ""
                )
                yield f"argument {name} {parameter.name}{positional}"


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines()) if RECORD.exists() else set()


if __name__ == "__main__":
    RECORD.write_text("\n".join(sorted(recorded() | set(surface()))) + "\n", encoding="utf-8")
