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


def _text(pair: Pair) -> list[str]:
    def asked(it: Pair | Shot) -> str:
        word, first, second = (" ".join(s.split()) for s in (it.word, it.sentence1, it.sentence2))
        return f"Sentence 1: {first}\nSentence 2: {second}\nWord: {word}\nMeanings:"

    examples = [
        f"{asked(shot)} in 1, {shot.meaning1}; in 2, {shot.meaning2}.\n"
        f"Verdict: {'similar' if shot.same else 'dissimilar'}"
        for shot in shots_for(pair.pos)
    ]
    return [_TEXT_TASK, *examples, asked(pair)]


def _senses(shot: Shot) -> str:
    return _json({"sense1": shot.meaning1, "sense2": shot.meaning2, "similar": shot.same})


def _objects(pair: Pair) -> list[str]:
    def asked(it: Pair | Shot) -> str:
        given = {"sentence1": it.sentence1, "sentence2": it.sentence2, "word": it.word}
        return f"Input: {_json(given)}\nOutput:"

    examples = [f"{asked(shot)} {_senses(shot)}" for shot in shots_for(pair.pos)]
    return [_JSON_TASK, *examples, asked(pair)]


def _code(declaration: str, pair: Pair, *, with_shots: bool = False) -> list[str]:
    def call(it: Pair | Shot) -> str:
        arguments = ", ".join(map(_json, (it.word, it.sentence1, it.sentence2)))
        return f"print(JSON.stringify(compareSenses({arguments})))\n// prints:"

    examples = [f"{call(shot)} {_senses(shot)}" for shot in shots_for(pair.pos) if with_shots]
    return [f"{_CODE_TASK}\n{declaration}", *examples, call(pair)]


WRITER_FORMATS: dict[str, Callable[[Pair], list[str]]] = {
    "text": _text,
    "json": _objects,
    "code": partial(_code, _SENSES_TYPE, with_shots=True),
    "code-scratch": partial(_code, _SENSES_TYPE),
    "code-thinking": partial(_code, _THINKING_FUNCTION),
    "code-direct": partial(_code, _DIRECT_FUNCTION),
}


def prompt_for(pair: Pair, format_name: str) -> Prompt:
    return Prompt("\n\n".join(WRITER_FORMATS[format_name](pair)), MAX_REPLY_TOKENS, stop="\n\n")
