"""How a plain question and its state are put to the model.

What comes first stays cached. A short text follows its question, so that a table's row costs little
more than its text. A longer one comes first, so that all the questions about it read it once.
Models judge better with the question fresh, so a short reminder of it may follow a short text.

The questions are lines of the model's own reply, after worked examples. That judges as well as a
chat turn for each, and saves the tokens that a template puts between turns.
"""

import re
from collections.abc import Sequence

from decidedly.readouts.probes import Node
from decidedly.readouts.scorer import Scorer

YES_OR_NO = " Answer yes or no."

_OPENING = "Answer:"
# A text counts as short if it has at most this many tokens more than its question.
_SHORT_BY = 32
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_REMINDER_CHARS = 200


def listing(lines: Sequence[str]) -> str:
    return "\nOptions:" + "".join(f"\n- {line}" for line in lines)


def reminder(asked: str, names: Sequence[str] = ()) -> str:
    """The sentence that asks, without a long question's rules, and the names to answer with."""
    sentences = _SENTENCE_END.split(asked)
    asking = next((it for it in reversed(sentences) if it.endswith("?")), sentences[0])
    answers = f" Answer {', '.join(names[:-1])} or {names[-1]}." if names[1:] else ""
    return f"Question: {asking[-_REMINDER_CHARS:]}{answers}"


# Worked examples fix the form of an answer, in each layout. Every prompt opens with them.
_EXAMPLES = {
    f"Question: Did the glaze crack?{YES_OR_NO}\n"
    "Text: The kiln ran too hot, but every pot came out whole.\n"
    "Question: Did the glaze crack?": "no",
    f"Question: Which ribbon should be used?{listing(['blue', 'green', 'red', 'silver'])}\n"
    "Text: Tie it with something the colour of grass.\n"
    "Question: Which ribbon should be used? Answer blue, green, red or silver.": "green",
    "Text: The ferry does not sail when the river is in flood.\n"
    f"Question: Is this about a boat?{YES_OR_NO}": "yes",
    "Question: Where is the jam?\nText: It is under the house, with the coal.": "cellar",
    f"Question: How windy is it?{listing(['still', 'breezy', 'windy', 'very windy'])}\n"
    "Text: Slates are coming off the roof.": "very windy",
}
_TURNS = (
    ("system", ["You read carefully and judge accurately."]),
    ("user", ["Answer each question about the text that comes with it."]),
)
_SHEET = "".join(f"{asked}\n{_OPENING} {answer}\n\n" for asked, answer in _EXAMPLES.items())


class Prompts:
    """The prompts about one text. Those about a text of our own are kept between commands."""

    def __init__(self, scorer: Scorer, text: str, *, own: bool = False) -> None:
        self._scorer = scorer
        self._own = own
        self._trunk = scorer.tree.keep(scorer.after(scorer.reply_start(_TURNS), _SHEET))
        self._text = scorer.tokens.encode(f"Text: {text}\n")

    def answer_start(self, asked: str, afterword: str = "", again: str = "") -> Node:
        """The afterword differs from text to text, so it comes last in either layout."""
        tree, tokens = self._scorer.tree, self._scorer.tokens
        question = tokens.encode(f"Question: {asked}\n")
        if len(self._text) <= len(question) + _SHORT_BY * tokens.grain:
            node = tree.extend(tree.keep(tree.extend(self._trunk, question)), self._text)
            afterword = again + afterword
        else:
            node = tree.extend(tree.extend(self._trunk, self._text), question)
        start = tree.extend(node, tokens.encode(f"{afterword}\n{_OPENING}".lstrip()) + tokens.cue)
        return tree.keep(start) if self._own else start
