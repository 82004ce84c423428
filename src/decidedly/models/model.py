"""Which model to ask, and how to reach it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from decidedly.checks import quoted
from decidedly.errors import InputError, Setting
from decidedly.models.back_ends import BACK_ENDS, BackEnd
from decidedly.models.built_in import BUILT_IN
from decidedly.protocol.limits import USD_PER_MILLION_TOKENS

_LEAST_VALUES = {
    "timeout_s": 0.001,
    "max_options": 2,
    "max_questions": 1,
    "max_context_tokens": 1,
    "max_reply_tokens": 1,
    "slots": 1,
    "requests_per_second": 0.001,
    "usd_per_million_tokens": 0,
}


@dataclass(frozen=True)
class Model:
    """A model's name, as the `--model` flag takes it, and how to reach it.

    With no name it is Jev when a key is set, and otherwise a built-in local model. With
    `think`, it reasons briefly before each plain answer, which only a model that writes can do.
    """

    name: str | None = None
    base_url: str | None = None
    key_env: str | None = None
    timeout_s: float | None = None
    max_options: int | None = None
    max_questions: int | None = None
    requests_per_second: float | None = None
    usd_per_million_tokens: float | None = None
    like_jev: bool = False
    max_context_tokens: int | None = None
    max_reply_tokens: int | None = None
    slots: int | None = None
    think: bool = False

    def __post_init__(self) -> None:
        for name, least in _LEAST_VALUES.items():
            value = getattr(self, name)
            if value is not None and not least <= value < math.inf:
                raise InputError(Setting(name), f" must be at least {least}, not {value}.")
        if self.base_url is not None:
            if "?" in self.base_url:
                raise InputError(
                    Setting("base_url"),
                    " takes no query; name a key's variable with ",
                    Setting("key_env"),
                    ".",
                )
            check_url(self.base_url, Setting("base_url"))
        if self.name is not None:
            self._check_name()

    @property
    def kind(self) -> str:
        """The part of its name before the colon, such as `local`."""
        return (self.name or "").partition(":")[0]

    @property
    def back_end(self) -> BackEnd:
        """The kind of model that it is, which says what it can do."""
        return BACK_ENDS[self.kind or "local"]

    @property
    def price(self) -> float | None:
        """The dollars that a million input tokens cost, or None if nobody has said.

        Only Jev's list price is known. A local model takes it too, to model a hosted run's cost.
        """
        if self.usd_per_million_tokens is not None:
            return self.usd_per_million_tokens
        is_jev = self.kind == "jev" and self.base_url is None
        return USD_PER_MILLION_TOKENS if is_jev or self.back_end.local else None

    @property
    def target(self) -> str:
        """The part of its name after the colon."""
        return (self.name or "").partition(":")[2]

    @property
    def source(self) -> str:
        """A local model's hub repository or folder."""
        return BUILT_IN.get(self.target) or str(Path(self.target).expanduser())

    @property
    def key_variable(self) -> str | None:
        """The variable that holds its key. A service's own key never goes to a `base_url`."""
        service = self.back_end.service
        if self.key_env or self.base_url or service is None:
            return self.key_env
        return service.key_env

    def refuse_thinking(self) -> None:
        """Raise an error if the model, which has turned out only to decide, was told to think."""
        if self.think:
            raise InputError(
                f"{self.name} only decides, and cannot write a reason. ",
                Setting("think"),
                " needs a model that writes, such as a local: one.",
            )

    def _check_name(self) -> None:
        bare = self.name in BACK_ENDS and not self.back_end.needs_target
        known = self.kind in BACK_ENDS and bool(self.target or bare)
        if known and self.back_end.embedded:
            known = "/" in self.source or Path(self.source).is_dir()
        if not known:
            raise InputError(
                f"Unknown model {quoted(self.name)}. Use local:small, local:medium, local:large, "
                "local:xlarge, local:OWNER/REPO, local:FOLDER, llama.cpp:FILE_OR_REPO, "
                "ollama:NAME, jev, openai:NAME, systemone:NAME or logprobs:NAME; evaluations also "
                "take embed, chat:, completion:, hf: and route:."
            )
        if self.back_end.base_url == "needed" and self.base_url is None:
            raise InputError(
                f"{self.name} needs ", Setting("base_url"), ", the address of its server."
            )
        if self.back_end.base_url == "refused" and self.base_url is not None:
            raise InputError(
                Setting("base_url"),
                f" does not go with {self.kind}; for a server use systemone:NAME or logprobs:NAME.",
            )
        if self.like_jev and not self.back_end.embedded:
            raise InputError(
                Setting("like_jev"), f" goes with a local model, not with {self.name}."
            )


def as_model(model: "str | Model | None") -> Model:
    """Return a `Model` for a name, or the `Model` that was given."""
    return model if isinstance(model, Model) else Model(model)


def models_named(names: Sequence[str | None], connection: Model) -> list[Model]:
    """Return a model for each name, with shared settings. The address and key go to one service."""
    kinds = [(name or "").partition(":")[0] for name in names]
    known = {kind: BACK_ENDS[kind] for kind in kinds if kind in BACK_ENDS}
    started_here = {kind for kind, back_end in known.items() if back_end.runs_here}
    remote = set(kinds) - started_here
    served = {kind for kind, back_end in known.items() if back_end.base_url == "needed"}
    if not served and len(remote) > 1 and (connection.base_url or connection.key_env):
        raise InputError(
            Setting("base_url"),
            " and ",
            Setting("key_env"),
            " are for one service; run these models apart.",
        )
    owners = served or remote or set(kinds)
    serverless = replace(connection, base_url=None, key_env=None)
    # With no embedded model at all, `like_jev` stays on, to be refused.
    embedded = {kind for kind in kinds if not kind or (kind in known and known[kind].embedded)}
    return [
        replace(
            connection if kind in owners else serverless,
            name=name,
            like_jev=connection.like_jev and (kind in embedded or not embedded),
        )
        for name, kind in zip(names, kinds, strict=True)
    ]


def check_url(url: str, what: Setting | str) -> None:
    """Refuse what is not a plain HTTP address. `what` names it in the error."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if valid and parts.username is not None:
        raise InputError(
            what, " must not hold a password; name a key's variable with ", Setting("key_env"), "."
        )
    if not valid or not url.isprintable() or " " in url:
        raise InputError(what, f" must look like http://127.0.0.1:8000, not {url!r}.")
