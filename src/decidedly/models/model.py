"""Which model to ask, and how to reach it."""

import math
import re
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Protocol
from urllib.parse import urlsplit

from decidedly.checks import quoted
from decidedly.errors import InputError
from decidedly.models.back_ends import BACK_ENDS, BackEnd
from decidedly.models.built_in import BUILT_IN, default_judge
from decidedly.models.interfaces import Decider
from decidedly.models.jev import default_jev
from decidedly.models.keys import JEV_KEY, find_key
from decidedly.progress import Progress
from decidedly.protocol.limits import USD_PER_MILLION_TOKENS


class Overlay(Protocol):
    """What a model was taught. It answers in the model's place, and opens it if it must."""

    @property
    def fingerprint(self) -> str: ...

    @property
    def rows_at_once(self) -> int | None: ...

    def open(self, model: "Model", progress: Progress) -> AbstractAsyncContextManager[Decider]: ...


@dataclass(frozen=True)
class Model:
    """A model as the `--model` flag names it, with the flags that go with it.

    With no name it is Jev when a key is set, and otherwise a built-in local model.
    """

    name: str | None = None
    base_url: str | None = None
    key_env: str | None = None
    timeout_s: float | None = None
    max_options: int | None = None
    max_questions: int | None = None
    requests_per_second: float | None = None
    usd_per_million_tokens: float = USD_PER_MILLION_TOKENS
    like_jev: bool = False
    max_context_tokens: int | None = None
    max_reply_tokens: int | None = None
    overlay: Overlay | None = None
    slots: int | None = None

    def __post_init__(self) -> None:
        for flag, value, least in (
            ("--timeout", self.timeout_s, 0.001),
            ("--max-options", self.max_options, 2),
            ("--max-questions", self.max_questions, 1),
            ("--max-context", self.max_context_tokens, 1),
            ("--max-reply-tokens", self.max_reply_tokens, 1),
            ("--slots", self.slots, 1),
            ("--rate-limit", self.requests_per_second, 0.001),
            ("--price", self.usd_per_million_tokens, 0),
        ):
            if value is not None and not least <= value < math.inf:
                raise InputError(f"{flag} must be at least {least}, not {value}.")
        if self.base_url is not None:
            if "?" in self.base_url:
                raise InputError("--base-url takes no query; name a key's variable with --key-env.")
            check_url(self.base_url, "--base-url")
        if self.name is not None:
            self._check_name()

    @property
    def kind(self) -> str:
        return (self.name or "").partition(":")[0]

    @property
    def back_end(self) -> BackEnd:
        """What it can do."""
        return BACK_ENDS[self.kind or "local"]

    @property
    def recorded_name(self) -> str:
        """Its name in a file. A route's query is left out, as it may hold a token."""
        name = str(self.name).partition("?")[0]
        name += f" (taught {self.overlay.fingerprint[:8]})" if self.overlay else ""
        return f"{name} (like Jev)" if self.like_jev else name

    @property
    def price(self) -> float:
        """In dollars a million tokens. A generative server that takes no key is the user's own."""
        unpriced = self.usd_per_million_tokens == USD_PER_MILLION_TOKENS
        free = self.back_end.read_here and unpriced and not self.key_env
        return 0.0 if free else self.usd_per_million_tokens

    @property
    def target(self) -> str:
        return (self.name or "").partition(":")[2]

    @property
    def source(self) -> str:
        """A local model's hub repository or folder."""
        return BUILT_IN.get(self.target) or str(Path(self.target).expanduser())

    def or_default(self, to: Literal["compose", "judge"], *, hosted: bool = True) -> "Model":
        """This model, or the default: the medium one writes well, but it takes more to judge."""
        if self.name is not None:
            return self
        if self.base_url is not None:
            return replace(self, name=f"systemone:{default_jev()}")
        if self.key_env is not None:
            raise InputError("--key-env needs --model or --base-url, to say whose key it is.")
        if hosted and not self.like_jev and find_key(JEV_KEY):
            return replace(self, name="jev")
        return replace(self, name=default_judge() if to == "judge" else "local:medium")

    def for_questions(self) -> "Model":
        """This model, if it is a decider."""
        if self.back_end.role != "decider":
            raise InputError(
                f"{self.name} does not answer typed questions; use local:, jev, systemone: or "
                "logprobs:."
            )
        return self

    def for_any_question(self) -> "Model":
        """This model, if it can do more than choose. Composers need Nouls and Scores too."""
        if self.back_end.only_choices and not self.overlay:
            raise InputError(
                f"{self.name} answers only Choices; use local:, jev, systemone: or logprobs:."
            )
        return self

    def _check_name(self) -> None:
        bare = self.name in BACK_ENDS and not self.back_end.needs_target
        known = self.kind in BACK_ENDS and bool(self.target or bare)
        if known and self.back_end.embedded:
            known = "/" in self.source or Path(self.source).is_dir()
        if not known:
            raise InputError(
                f"Unknown model {quoted(self.name)}. Use local:small, local:medium, local:large, "
                "local:xlarge, local:OWNER/REPO, local:FOLDER, jev, systemone:NAME or "
                "logprobs:NAME; evaluations also take embed, chat:, completion:, hf: and route:."
            )
        if self.back_end.base_url == "needed" and self.base_url is None:
            raise InputError(f"{self.name} needs --base-url, the address of its server.")
        if self.back_end.base_url == "refused" and self.base_url is not None:
            raise InputError(
                f"--base-url does not go with {self.kind}; for a server use systemone:NAME or "
                "logprobs:NAME."
            )
        if self.like_jev and not self.back_end.embedded:
            raise InputError(f"--like-jev goes with a local model, not with {self.name}.")


def names_in(recorded: str) -> list[str]:
    """The names that `recorded_name` was given, but for a route's, which it does not keep whole."""
    names = re.sub(r" \((taught \w+|like Jev)\)", "", recorded).split(", ")
    return [name for name in names if not name.startswith("route:")]


def as_model(model: "str | Model | None") -> Model:
    return model if isinstance(model, Model) else Model(model)


def models_named(names: Sequence[str | None], connection: Model) -> list[Model]:
    """Several models under one set of flags, of which the server and its key go to one service."""
    kinds = [(name or "").partition(":")[0] for name in names]
    known = {kind: BACK_ENDS[kind] for kind in kinds if kind in BACK_ENDS}
    remote = set(kinds) - {kind for kind, it in known.items() if it.local}
    served = {kind for kind, it in known.items() if it.base_url == "needed"}
    if not served and len(remote) > 1 and (connection.base_url or connection.key_env):
        raise InputError("--base-url and --key-env are for one service; run these models apart.")
    owners = served or remote or set(kinds)
    serverless = replace(connection, base_url=None, key_env=None)
    # With no local model at all, --like-jev stays on, to be refused.
    embedded = {"", *(kind for kind, it in known.items() if it.embedded)}.intersection(kinds)
    return [
        replace(
            connection if kind in owners else serverless,
            name=name,
            like_jev=connection.like_jev and (kind in embedded or not embedded),
        )
        for name, kind in zip(names, kinds, strict=True)
    ]


def check_url(url: str, flag: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if valid and parts.username is not None:
        raise InputError(f"{flag} must not hold a password; name a key's variable with --key-env.")
    if not valid or not url.isprintable() or " " in url:
        raise InputError(f"{flag} must look like http://127.0.0.1:8000, not {url!r}.")
