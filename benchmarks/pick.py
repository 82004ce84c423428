"""pick's exact matches and modelled tokens, through the hosted stand-in.

    python benchmarks/pick.py restaurant8k faults documents sentences [--model squad]

`squad` is the baseline, distilbert-base-cased-distilled-squad, and needs PEER_PYTHON.
"""

import argparse
import asyncio
import json
import subprocess
from pathlib import Path
from typing import Any, NamedTuple

from harness import DATA, peer_command, python, released_environment

import decidedly
from decidedly.files.documents import read_document

HERE = Path(__file__).parent
TODAY = "2026-05-11"

_SQUAD = """
import json, sys, torch, transformers
name = "distilbert/distilbert-base-cased-distilled-squad"
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
model = transformers.AutoModelForQuestionAnswering.from_pretrained(name)

def answer(question, text):
    inputs = tokenizer(question, text, return_tensors="pt")
    with torch.inference_mode():
        out = model(inputs.input_ids)
    other = torch.tensor([it != 1 for it in inputs.sequence_ids()])
    start, end = (it[0].masked_fill(other, -1e4).softmax(0) for it in out.values())
    scores = torch.outer(start, end).triu().tril(14)
    first, last = map(inputs.token_to_chars, divmod(int(scores.argmax()), len(end)))
    # It was never taught that an answer may be absent, so a doubtful one counts as that.
    return text[first.start : last.end] if scores.max() > 0.5 else None

rows = json.load(sys.stdin)
print(json.dumps([{name: answer(it, text) for name, it in asked.items()} for text, asked in rows]))
"""
_TIMED = """
import json, sys, time, decidedly
model, (first, *rows), fields = json.load(sys.stdin)
decidedly.pick(first, fields, model=model)
print(sum(decidedly.pick(text, fields, model=model).seconds for text in rows) / len(rows))
"""


class Case(NamedTuple):
    text: str
    fields: Any
    right: dict
    locale: str | None = None


def restaurant8k(split="test"):
    folder = DATA / "tasks" / "restaurant8k"
    fields = read_document(folder / "fields.json")
    return [Case(it.pop("text"), fields, it) for it in read_document(folder / f"{split}.jsonl")]


def faults():
    cases = read_document(DATA / "faults" / "picks.jsonl")
    return [
        Case(it["text"], {it["field"]: ""}, {it["field"]: (it["value"], it["start"])})
        for it in cases
    ]


def documents():
    return [
        Case(
            text,
            {"properties": kind["fields"]},
            dict(zip(kind["fields"], values, strict=True)),
            *at,
        )
        for kind in read_document(HERE / "pick_documents.yaml").values()
        for text, values, *at in kind["rows"]
    ]


def sentences():
    held_out = (it for it in read_document(HERE / "pick_cases.jsonl") if it["part"] == "held out")
    return [Case(it["text"], dict.fromkeys(it["fields"], ""), it["fields"]) for it in held_out]


async def by_pick(cases, name):
    model, at_once = decidedly.Model(name, like_jev=True), asyncio.Semaphore(32)

    async def one(case):
        async with at_once:
            picks = await decidedly.pick_async(
                case.text, case.fields, model=model, locale=case.locale, today=TODAY
            )
        tokens.append(picks.modelled_tokens / len(case.right))
        return {
            name: (it.text, it.start) if isinstance(case.right[name], tuple) else it.value
            for name, it in picks.fields.items()
        }

    tokens = []
    found = await asyncio.gather(*map(one, cases))
    print(f"  {sum(tokens) / len(tokens):,.0f} modelled tokens a field")
    return found


def by_squad(cases):
    asked = [
        (it.text, {name: f"What is {about or 'the ' + name}?" for name, about in it.fields.items()})
        for it in cases
    ]
    command = [peer_command("python"), "-c", _SQUAD]
    found = json.loads(subprocess.check_output(command, input=json.dumps(asked), text=True))
    return [
        {
            name: (text, case.text.find(text or ""))
            if isinstance(case.right[name], tuple)
            else text
            for name, text in each.items()
        }
        for case, each in zip(cases, found, strict=True)
    ]


def report(cases, found, *, errors):
    cells = []
    for case, each in zip(cases, found, strict=True):
        for name, right in case.right.items():
            cells.append((each[name], right))
            if errors and each[name] != right:
                print(f"    {name}: {each[name]!r}, not {right!r}, in {case.text[:70]!r}")
    absent = [given is None for given, right in cells if right is None]
    hits = sum(given == right for given, right in cells if right is not None)
    filled = sum(given is not None for given, _ in cells)
    print(
        f"  {hits + sum(absent)} of {len(cells)} exact; {sum(absent)} of {len(absent)} absent left "
        f"empty; F1 {2 * hits / (filled + len(cells) - len(absent)):.2f}",
        flush=True,
    )


def speed(model, rows):
    """One row at a time, after one that lets each cache its worked examples."""
    cases = restaurant8k()[: rows + 1]
    texts, fields = [it.text for it in cases], cases[0].fields
    for name, own, env in (
        ("now", model, None),
        ("released", "local:large", released_environment()),
    ):
        seconds = float(python("-c", _TIMED, input=json.dumps([own, texts, fields]), env=env))
        print(f"  {own}, {name}: {seconds:.2f} s a row", flush=True)


PARTS = {it.__name__: it for it in (restaurant8k, faults, documents, sentences)}
PARTS["train"] = lambda: restaurant8k("train")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*PARTS, "speed"])
    parser.add_argument("--model", default="local:xlarge")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(part, flush=True)
        if part == "speed":
            speed(arguments.model, arguments.rows or 8)
            continue
        cases, model = PARTS[part]()[: arguments.rows], arguments.model
        found = by_squad(cases) if model == "squad" else asyncio.run(by_pick(cases, model))
        report(cases, found, errors=arguments.errors)
