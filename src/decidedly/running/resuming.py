"""Tells whether two runs are the same: one model, and one task with the same settings."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from decidedly.errors import InputError, Setting
from decidedly.hub.revisions import revision
from decidedly.models.resolving import ResolvedModel
from decidedly.progress import quietly

_SPOKEN_NAMES = {
    "source": "model",
    "version": "model's version",
    "taught": "taught file",
    "think": "thinking",
}


def fingerprint(content: object) -> str:
    """Return a short hash of some JSON, to stand for it in a file that must not hold it."""
    return hashlib.sha256(json.dumps(content, default=repr).encode()).hexdigest()[:16]


def model_settings(model: ResolvedModel) -> dict[str, object]:
    """Return all that tells a model's answers from another's, without opening the model."""
    settings: dict[str, object] = asdict(model.identity)
    del settings["name"]  # an alias, such as local:small, is the same model as its source
    if model.identity.server:
        settings["server"] = model.identity.server.rstrip("/").removesuffix("/v1")
    if model.back_end.local and model.target and Path(model.source).is_dir():
        settings["weights"] = revision(model.source, quietly)
    return settings


def run_fingerprint(settings: Mapping[str, object]) -> str:
    """Return the fingerprint of a run's settings.

    Those that are not set are left out, so that a release can add one and still find older work.
    """
    return fingerprint(sorted(item for item in settings.items() if _is_set(item[1])))


def first_difference(then: Mapping[str, object], now: Mapping[str, object]) -> str | None:
    """Return the name of the first of the settings `now` that had another value `then`."""
    for name, value in now.items():
        if then.get(name) != value and (_is_set(value) or _is_set(then.get(name))):
            return name
    return None


def check_same_run(source: object, then: Mapping[str, object], now: Mapping[str, object]) -> None:
    """Refuse to resume the run in `source` if its settings were not the present ones."""
    name = first_difference(then, now)
    if name is not None:
        raise InputError(
            f"{source} cannot be resumed: that run differs from this one in its "
            f"{_SPOKEN_NAMES.get(name, name)}. Repeat its command, or name another ",
            Setting("output"),
            ".",
        )


def _is_set(value: object) -> bool:
    return value is not None and value is not False
