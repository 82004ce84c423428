"""The 2023 study that this suite repeats: its published figures, and its recorded answers."""

import json
from typing import Any, Literal

from decidedly.evals.arms import ResultTable
from decidedly.evals.records import RecordRow
from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.writer_formats import WRITER_FORMATS

_CREDIT = "Matt Brockman, OthersideAI/WordInContext (2023)"
_BASELINES = "chance 50, GPT-3 few-shot 49.4, fine-tuned BERT-large 69.6, humans 80.0"

# Percent correct on the 638 dev pairs, in the order of WRITER_FORMATS. The oldest models were not
# run in the last two formats.
_PUBLISHED = {
    "davinci": (60, 57, 55, 47),
    "text-davinci-001": (61, 58, 52, 52),
    "text-davinci-002": (39, 63, 65, 55, 50, 50),
    "text-davinci-003": (68, 69, 67, 61, 60, 59),
    "gpt-3.5-turbo": (60, 69, 67, 56, 61, 61),
    "claude-instant-v1": (51, 70, 67, 58, 55, 51),
    "claude-v1": (70, 71, 70, 66, 63, 64),
    "gpt-4": (74, 75, 75, 73, 72, 72),
}
_PUBLISHED_CAPTION = (
    f"Percent correct on the 638 dev pairs, from {_CREDIT}, with its own prompts. The 39 is a "
    f"parsing fault, and 64 when read properly. For scale: {_BASELINES}."
)


def published_table() -> ResultTable:
    """Return the study's own results, with a row for each model and a column for each format."""
    rows = []
    for model, figures in _PUBLISHED.items():
        not_run = [""] * (len(WRITER_FORMATS) - len(figures))
        rows.append([model, *map(str, figures), *not_run])
    return ResultTable(["published", *WRITER_FORMATS], rows, _PUBLISHED_CAPTION, "names")


class StudyRow(RecordRow, frozen=True):
    """An answer as the study stored it. Its `output` is text, or what the notebooks parsed."""

    target: str
    pos: Literal["N", "V"]
    q1: str
    q2: str
    actual: Literal["T", "F"]
    output: Any = None

    @property
    def pair(self) -> Pair:
        return Pair.model_construct(
            word=self.target,
            pos=self.pos,
            sentence1=self.q1,
            sentence2=self.q2,
            same=self.actual == "T",
        )

    @property
    def reply(self) -> str:
        """What the model wrote, as far as the study kept it."""
        # What did not parse was stored under `Context`, beside a guess that is ignored here.
        if isinstance(self.output, dict) and isinstance(self.output.get("Context"), str):
            return str(self.output["Context"])
        return self.output if isinstance(self.output, str) else json.dumps(self.output)

    @property
    def published_verdict(self) -> bool | None:
        """The verdict by the study's rules: a text's exact last word, or the key `Similar`."""
        if isinstance(self.output, str):
            words = self.output.split()
            return {"similar": True, "dissimilar": False}.get(words[-1]) if words else None
        verdict = self.output.get("Similar") if isinstance(self.output, dict) else None
        return verdict if isinstance(verdict, bool) else None
