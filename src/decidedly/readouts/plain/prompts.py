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

_ANSWER_LABEL = "Answer:"
# A text counts as short if it has at most this many tokens more than its question.
_SHORT_BY = 32
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_REMINDER_CHARS = 200


def listing(lines: Sequence[str]) -> str:
    """Return options as the list that follows a question."""
    return "\nOptions:" + "".join(f"\n- {line}" for line in lines)


def definitions(yes: str, no: str) -> str:
    """Return the lines that follow a Noul to say what its sides mean. Either may be empty."""
    meanings = {"Yes": yes, "No": no}
    return "".join(f"\n{side} means: {meaning}" for side, meaning in meanings.items() if meaning)


def reminder(asked: str) -> str:
    """Return the sentence of a question that does the asking, without any rules around it."""
    sentences = _SENTENCE_END.split(asked)
    questions = [sentence for sentence in sentences if sentence.endswith("?")]
    asking = questions[-1] if questions else sentences[0]
    return f"Question: {asking[-_REMINDER_CHARS:]}"


# Worked examples fix the form of an answer, in each layout, and every prompt opens with them.
# Several are near misses, because a model otherwise says yes to whatever is on the same subject.
_EXAMPLES = {
    f"Question: Did the glaze crack?{YES_OR_NO}\n"
    "Text: The kiln ran too hot, but every pot came out whole.": "no",
    f"Question: Which ribbon should be used?{listing(['blue', 'green', 'red', 'silver'])}\n"
    "Text: Tie it with something the colour of grass.": "green",
    "Text: The ferry does not sail when the river is in flood.\n"
    f"Question: Is this about a boat?{YES_OR_NO}": "yes",
    f"Question: Is the writer asking about seeds?{YES_OR_NO}\n"
    "Text: Which spade is best for a stony garden?": "no",
    "Question: Where is the jam?\nText: It is under the house, with the coal.": "cellar",
    f"Question: How windy is it?{listing(['still', 'breezy', 'windy', 'very windy'])}\n"
    "Text: The washing sways a little on the line.": "breezy",
    f"Question: Keep this note?{YES_OR_NO}{definitions('It gives a colour', 'It gives none')}\n"
    "Text: The shed is to be painted red.": "yes",
    f"Question: Does the writer want to borrow something?{YES_OR_NO}\n"
    "Text: What time does the library close?": "no",
    f"Question: Would the writer go back?{YES_OR_NO}\n"
    "Text: Steep path, but what a view from the top.": "yes",
    "Text: The choir meets in the barn every Thursday.\n"
    f"Question: Is this about a concert?{YES_OR_NO}": "no",
    "Question: Who should see this note?"
    f"{listing(['cook', 'gardener: lawns, beds and trees', 'mechanic', 'vet: sick animals'])}\n"
    "Text: The van will not start again.": "mechanic",
}
_TURNS = (
    ("system", ["You read carefully and judge accurately."]),
    ("user", ["Answer each question about the text that comes with it."]),
)
_WORKED = "".join(f"{asked}\n{_ANSWER_LABEL} {answer}\n\n" for asked, answer in _EXAMPLES.items())


class Prompts:
    """The prompts about one text. Those about a `fixed` text of our own are kept on disk."""

    def __init__(self, scorer: Scorer, text: str, *, fixed: bool = False) -> None:
        self._scorer = scorer
        self._fixed = fixed
        self._opening = scorer.tree.keep(scorer.after(scorer.reply_start(_TURNS), _WORKED))
        self._text = scorer.tokens.encode(f"Text: {text}\n")

    def text_is_short(self, asked: str) -> bool:
        """Tell whether the text is short enough to come after this question."""
        tokens = self._scorer.tokens
        question = tokens.encode(f"Question: {asked}\n")
        return len(self._text) <= len(question) + _SHORT_BY * tokens.grain

    def answer_start(self, asked: str, *, afterword: str = "", reminder: str = "") -> Node:
        """Return the node at which the answer to a question begins.

        The afterword differs from text to text, so it comes last in either layout. The reminder is
        needed only where the text has come between the question and its answer.
        """
        tree, tokens = self._scorer.tree, self._scorer.tokens
        question = tokens.encode(f"Question: {asked}\n")
        if self.text_is_short(asked):
            node = tree.extend(tree.keep(tree.extend(self._opening, question)), self._text)
            afterword = reminder + afterword
        else:
            node = tree.extend(tree.extend(self._opening, self._text), question)
        closing = tokens.encode(f"{afterword}\n{_ANSWER_LABEL}".lstrip())
        start = tree.extend(node, closing + tokens.cue)
        return tree.keep(start) if self._fixed else start
