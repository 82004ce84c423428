"""Every prefix of `--model`, and what a model of that kind can do."""

from dataclasses import dataclass
from typing import Literal

# What one run may send to a bounded model, unless --max-calls says more.
DEFAULT_MAX_CALLS = 16


@dataclass(frozen=True)
class BackEnd:
    implementation: str  # a class with `async open(model, progress)`, imported only when needed
    role: Literal["decider", "writer", "route"]
    base_url: Literal["needed", "optional", "refused"] = "refused"
    needs_target: bool = True  # something must follow the colon
    local: bool = False  # it runs on this machine
    embedded: bool = False  # on the embedded engine, from a checkpoint
    read_here: bool = False  # it is elsewhere, but the engine's readouts ask it
    only_choices: bool = False
    # Someone's production route or a small free quota: few calls, slowly, and never retried.
    bounded: bool = False
    concurrency: int = 8  # rows at once

    @property
    def writes(self) -> bool:
        return self.role == "writer"


_SYSTEM_ONE = "decidedly.models.systemone:SystemOneDecider"
_OPENAI = "decidedly.models.chat:OpenAIWriter"

BACK_ENDS = {
    "local": BackEnd(
        "decidedly.models.local:LocalDecider", "decider", local=True, embedded=True, concurrency=16
    ),
    "embed": BackEnd(
        "decidedly.models.embed:EmbeddingDecider",
        "decider",
        needs_target=False,
        local=True,
        only_choices=True,
        concurrency=1,
    ),
    "jev": BackEnd(_SYSTEM_ONE, "decider", base_url="optional", needs_target=False),
    "systemone": BackEnd(_SYSTEM_ONE, "decider", base_url="needed"),
    "logprobs": BackEnd(
        "decidedly.models.logprobs:LogprobsDecider", "decider", base_url="needed", read_here=True
    ),
    "chat": BackEnd(_OPENAI, "writer", base_url="needed"),
    "completion": BackEnd(_OPENAI, "writer", base_url="needed"),
    "hf": BackEnd(_OPENAI, "writer", base_url="optional", bounded=True, concurrency=1),
    "route": BackEnd("decidedly.models.route:Route", "route", bounded=True, concurrency=1),
}


def back_end_of(name: str | None) -> BackEnd | None:
    return BACK_ENDS.get((name or "").partition(":")[0])
