"""Settles which model a command asks, once, and gives it the one identity that all files use."""

import re
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from decidedly.errors import InputError, Setting
from decidedly.hub.revisions import DEFAULT_ENCODER
from decidedly.models.addresses import chosen_address
from decidedly.models.built_in import default_judge
from decidedly.models.interfaces import Decider
from decidedly.models.jev import LATEST, default_jev
from decidedly.models.keys import JEV_KEY, find_key
from decidedly.models.model import Model
from decidedly.progress import Progress

Purpose: TypeAlias = Literal["compose", "judge"]
Needs: TypeAlias = Literal["choices", "any question"]

_DECIDERS = "local:, llama.cpp:, ollama:, jev, openai:, systemone: or logprobs:"


class Overlay(Protocol):
    """What a model was taught. It answers in the model's place, and opens the model if it must."""

    @property
    def fingerprint(self) -> str:
        """A hash of the taught file."""

    @property
    def rows_at_once(self) -> int | None:
        """How many rows to answer at once, or None to leave that to the model."""

    def default_name(self, base_url: str | None) -> str | None:
        """Name the model that it needs, or return None if the usual default will do."""

    def open(
        self, model: "ResolvedModel", progress: Progress
    ) -> AbstractAsyncContextManager[Decider]:
        """Open the decider that answers as it was taught."""


@dataclass(frozen=True)
class Identity:
    """All that tells one model's answers from another's, short of opening the model."""

    name: str  # as the user knows it, less a route's query, which may hold a token
    source: str  # the name without the built-in aliases, which a later release may move
    server: str | None  # the address that is asked, unless it is the service's own
    version: str | None  # what the environment has made of a bare `jev`, or a GGUF file's stamp
    like_jev: bool
    taught: str | None  # the fingerprint of the taught file
    think: bool

    def __str__(self) -> str:
        """Return the name that records and reports show."""
        shown = self.name
        if self.taught:
            shown += f" (taught {self.taught[:8]})"
        if self.like_jev:
            shown += " (like Jev)"
        if self.think:
            shown += " (thinking)"
        return shown


@dataclass(frozen=True)
class ResolvedModel(Model):
    """A model whose name is settled, with what it was taught. Only `resolve` makes one."""

    name: str = ""
    overlay: Overlay | None = None

    @property
    def identity(self) -> Identity:
        """What tells its answers from any other model's."""
        name = self.name.partition("?")[0]
        source = name
        if self.back_end.local:
            weights = self.source if self.target else DEFAULT_ENCODER
            source = f"{self.kind}:{Path(weights).resolve() if Path(weights).is_dir() else weights}"
        server = chosen_address(self)
        version = default_jev() if name == "jev" and default_jev() != LATEST else None
        if self.back_end.starts_server and (file := Path(self.target).expanduser()).is_file():
            source, status = f"{self.kind}:{file.resolve()}", file.stat()
            version = f"{status.st_size}-{status.st_mtime_ns}"
        taught = self.overlay.fingerprint if self.overlay else None
        return Identity(name, source, server, version, self.like_jev, taught, self.think)

    def bare(self) -> "ResolvedModel":
        """Return the model itself, neither taught nor made to look like Jev."""
        return replace(self, overlay=None, like_jev=False)


def resolve(
    model: Model | str | None,
    purpose: Purpose = "judge",
    *,
    needs: Needs = "any question",
    writers: bool = False,
    hosted: bool = True,
    overlay: Overlay | None = None,
) -> ResolvedModel:
    """Fill in the default model for a purpose, and refuse one that cannot do what is needed.

    With `writers`, a model that writes or an application's route will do as well as a decider.
    Without `hosted`, a key for Jev does not make Jev the default.
    """
    if not isinstance(model, Model):
        model = Model(model)
    name = model.name
    if name is None and overlay:
        name = overlay.default_name(model.base_url)
    if name is None:
        name = _default_name(model, purpose, hosted)
    if overlay is None and isinstance(model, ResolvedModel):
        overlay = model.overlay
    connection = {field.name: getattr(model, field.name) for field in fields(Model)}
    resolved = ResolvedModel(**{**connection, "name": name}, overlay=overlay)
    if resolved.back_end.role != "decider" and (overlay or not writers):
        raise InputError(f"{name} does not answer typed questions; use {_DECIDERS}.")
    if resolved.back_end.only_choices and needs == "any question" and not overlay:
        raise InputError(f"{name} answers only Choices; use {_DECIDERS}.")
    if resolved.think and overlay:
        raise InputError(Setting("think"), " does not go with ", Setting("taught"), ".")
    if not resolved.back_end.can_think:
        resolved.refuse_thinking()
    return resolved


def _default_name(model: Model, purpose: Purpose, hosted: bool) -> str:
    if model.base_url is not None:
        return f"systemone:{default_jev()}"
    if model.key_env is not None:
        raise InputError(
            Setting("key_env"),
            " needs ",
            Setting("model"),
            " or ",
            Setting("base_url"),
            ", to say whose key it is.",
        )
    if hosted and not model.like_jev and not model.think and find_key(JEV_KEY):
        return "jev"
    # The medium model writes well, but judging takes a larger one.
    return default_judge() if purpose == "judge" else "local:medium"


def names_in(shown: str) -> list[str]:
    """Return the names in a list of shown identities, less routes, which are not shown whole."""
    names = re.sub(r" \((taught \w+|like Jev|thinking)\)", "", shown).split(", ")
    return [name for name in names if not name.startswith("route:")]
