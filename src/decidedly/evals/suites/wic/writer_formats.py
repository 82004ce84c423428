"""The study's six prompt formats, for models that write. The wording is our own.

Examples are set apart by blank lines, which is where a completion stops. Sentences go in as JSON
strings or on one line, so that nothing in them can end an example early.
"""

import json
from collections.abc import Callable
from functools import partial

from decidedly.evals.suites.wic.pairs import Pair
from decidedly.evals.suites.wic.shots import Shot, shots_for
from decidedly.models.interfaces import Prompt

MAX_REPLY_TOKENS = 300

_TEXT_TASK = (
    "Does the word mean the same in both sentences? State each meaning, then close with the "
    "verdict, similar or dissimilar. Answer only for the last word given."
)
_JSON_TASK = (
    "Each object says what a word means in two sentences, and whether the meanings are similar. "
    "Write only the output object for the last input."
)
_CODE_TASK = "// Write only what the last call prints."
_SENSES_TYPE = """\
type Comparison = {
  sense1: string    // what the word means in sentence1
  sense2: string    // what the word means in sentence2
  similar: boolean  // whether the two senses are the same
}
function compareSenses(word: string, sentence1: string, sentence2: string): Comparison"""
_THINKING_FUNCTION = """\
function compareSenses(word: string, sentence1: string, sentence2: string): boolean {
  const sense1 = dictionary.senseOf(word, sentence1)
  const sense2 = dictionary.senseOf(word, sentence2)
  return sense1 === sense2
}"""
_DIRECT_FUNCTION = """\
// true if the word means the same in both sentences, and otherwise false
function compareSenses(word: string, sentence1: string, sentence2: string): boolean"""

_json = partial(json.dumps, ensure_ascii=False)


def _text_format(pair: Pair) -> list[str]:
    examples = [
        f"{_text_question(shot)} in 1, {shot.meaning1}; in 2, {shot.meaning2}.\n"
        f"Verdict: {'similar' if shot.same else 'dissimilar'}"
        for shot in shots_for(pair.pos)
    ]
    return [_TEXT_TASK, *examples, _text_question(pair)]


def _text_question(pair: Pair | Shot) -> str:
    return (
        f"Sentence 1: {_one_line(pair.sentence1)}\n"
        f"Sentence 2: {_one_line(pair.sentence2)}\n"
        f"Word: {_one_line(pair.word)}\n"
        "Meanings:"
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _json_format(pair: Pair) -> list[str]:
    examples = [f"{_json_question(shot)} {_json_answer(shot)}" for shot in shots_for(pair.pos)]
    return [_JSON_TASK, *examples, _json_question(pair)]


def _json_question(pair: Pair | Shot) -> str:
    given = {"sentence1": pair.sentence1, "sentence2": pair.sentence2, "word": pair.word}
    return f"Input: {_json(given)}\nOutput:"


def _json_answer(shot: Shot) -> str:
    return _json({"sense1": shot.meaning1, "sense2": shot.meaning2, "similar": shot.same})


def _code_format(declaration: str, pair: Pair, *, with_shots: bool = False) -> list[str]:
    shots = shots_for(pair.pos) if with_shots else []
    examples = [f"{_code_question(shot)} {_json_answer(shot)}" for shot in shots]
    return [f"{_CODE_TASK}\n{declaration}", *examples, _code_question(pair)]


def _code_question(pair: Pair | Shot) -> str:
    arguments = ", ".join(map(_json, (pair.word, pair.sentence1, pair.sentence2)))
    return f"print(JSON.stringify(compareSenses({arguments})))\n// prints:"


# Each format gives the paragraphs of a prompt: the task, any examples, and the question.
WRITER_FORMATS: dict[str, Callable[[Pair], list[str]]] = {
    "text": _text_format,
    "json": _json_format,
    "code": partial(_code_format, _SENSES_TYPE, with_shots=True),
    "code-scratch": partial(_code_format, _SENSES_TYPE),
    "code-thinking": partial(_code_format, _THINKING_FUNCTION),
    "code-direct": partial(_code_format, _DIRECT_FUNCTION),
}


def prompt_for(pair: Pair, format_name: str) -> Prompt:
    """Return the prompt that asks a writer about a pair in one of the formats."""
    paragraphs = WRITER_FORMATS[format_name](pair)
    return Prompt("\n\n".join(paragraphs), MAX_REPLY_TOKENS, stop="\n\n")
