"""Every prefix of `--model`, and what a model of that kind can do."""

from dataclasses import dataclass
from typing import Literal

from decidedly.models.jev import ADDRESS_ENV
from decidedly.models.keys import JEV_KEY

# One run may send this many calls to a bounded model, unless the user allows more.
DEFAULT_MAX_CALLS = 16


@dataclass(frozen=True)
class Service:
    """Where a model is asked when the user gives no address, and with which key."""

    address: str
    address_env: str | None = None  # a variable that moves the service, key included
    key_env: str | None = None


@dataclass(frozen=True)
class BackEnd:
    """One kind of model. `opener` names an `async (model, progress)` that is imported late."""

    opener: str
    role: Literal["decider", "writer", "route"]
    base_url: Literal["needed", "optional", "refused"] = "refused"
    service: Service | None = None
    needs_target: bool = True  # Something must follow the colon.
    local: bool = False  # It runs in this process.
    embedded: bool = False  # It runs on the embedded engine, from a checkpoint.
    read_here: bool = False  # It runs on a server, but our readouts may word its prompts.
    starts_server: bool = False  # We start its server on this machine.
    own_server: bool = False  # Its server is the user's, so it may be slow but needs no pacing.
    may_only_decide: bool = False  # Its model may be a decision model, which shows on opening.
    only_choices: bool = False
    # It is someone's production route or a small free quota, so it gets few calls, slowly, and no
    # retries.
    bounded: bool = False
    concurrency: int = 8  # rows at once

    @property
    def runs_here(self) -> bool:
        """Whether it surely runs on this machine, in this process or in one that we start."""
        return self.local or self.starts_server

    @property
    def writes(self) -> bool:
        """Whether it returns text, and not answers to typed questions."""
        return self.role == "writer"

    @property
    def can_think(self) -> bool:
        """Whether its decisions are read from a model that can also write a reason for them."""
        return self.embedded or self.read_here


JEV = Service("https://api.typesafe.ai", ADDRESS_ENV, JEV_KEY)
OLLAMA = Service("http://127.0.0.1:11434", "OLLAMA_HOST")
_OPENAI = Service("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY")
_HUGGING_FACE = Service("https://router.huggingface.co/v1", key_env="HF_TOKEN")

_SYSTEM_ONE = "decidedly.models.systemone:SystemOneDecider.open"
_WRITER = "decidedly.models.chat:OpenAIWriter.open"

BACK_ENDS = {
    "local": BackEnd(
        "decidedly.models.local:LocalDecider.open",
        "decider",
        local=True,
        embedded=True,
        concurrency=16,
    ),
    "embed": BackEnd(
        "decidedly.models.embed:EmbeddingDecider.open",
        "decider",
        needs_target=False,
        local=True,
        only_choices=True,
        concurrency=1,
    ),
    "llama.cpp": BackEnd(
        "decidedly.models.llama_cpp.decider:LlamaCppDecider.open",
        "decider",
        read_here=True,
        may_only_decide=True,
        starts_server=True,
        own_server=True,
    ),
    "ollama": BackEnd(
        "decidedly.models.ollama:open_ollama_model",
        "decider",
        base_url="optional",
        service=OLLAMA,
        read_here=True,
        may_only_decide=True,
        own_server=True,
    ),
    "jev": BackEnd(_SYSTEM_ONE, "decider", base_url="optional", service=JEV, needs_target=False),
    "openai": BackEnd(
        "decidedly.models.openai_decisions:OpenAIDecider.open",
        "decider",
        base_url="optional",
        service=_OPENAI,
    ),
    "systemone": BackEnd(_SYSTEM_ONE, "decider", base_url="needed"),
    "logprobs": BackEnd(
        "decidedly.models.logprobs.decider:LogprobsDecider.open",
        "decider",
        base_url="needed",
        read_here=True,
    ),
    "chat": BackEnd(_WRITER, "writer", base_url="needed"),
    "completion": BackEnd(_WRITER, "writer", base_url="needed"),
    "hf": BackEnd(
        _WRITER, "writer", base_url="optional", service=_HUGGING_FACE, bounded=True, concurrency=1
    ),
    "route": BackEnd("decidedly.models.route:Route", "route", bounded=True, concurrency=1),
}


def back_end_of(name: str | None) -> BackEnd | None:
    """Return the back end that a model's name begins with, if it is one of ours."""
    return BACK_ENDS.get((name or "").partition(":")[0])
