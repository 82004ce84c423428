"""Measures pick's exact matches, F1 and modelled tokens, through the hosted stand-in.

    python benchmarks/pick.py restaurant8k buses playlists receipts [--rows 0:50] [--model squad]

`squad` is the baseline, distilbert-base-cased-distilled-squad, and needs PEER_PYTHON.
"""

import argparse
import asyncio
import json
import subprocess
import time
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from harness import DATA, peer_command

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
    other = torch.tensor([part != 1 for part in inputs.sequence_ids()])
    start, end = (logits[0].masked_fill(other, -1e4).softmax(0) for logits in out.values())
    scores = torch.outer(start, end).triu().tril(14)
    first, last = map(inputs.token_to_chars, divmod(int(scores.argmax()), len(end)))
    # It was never taught that an answer may be absent, so a doubtful one counts as that.
    return text[first.start : last.end] if scores.max() > 0.5 else None

rows = json.load(sys.stdin)
found = [{name: answer(asked[name], text) for name in asked} for text, asked in rows]
print(json.dumps(found))
"""


class Case(NamedTuple):
    text: str
    fields: Any
    labels: dict
    locale: str | None = None


def span_task(name, split="test"):
    folder = DATA / "tasks" / name
    fields = read_document(folder / "fields.json")
    rows = read_document(folder / f"{split}.jsonl")
    return [Case(row["text"], fields, {field: row[field] for field in fields}) for row in rows]


def documents():
    return [
        Case(
            text,
            {"properties": kind["fields"]},
            dict(zip(kind["fields"], values, strict=True)),
            *locale,
        )
        for kind in read_document(HERE / "pick_documents.yaml").values()
        for text, values, *locale in kind["rows"]
    ]


def sentences():
    rows = [row for row in read_document(HERE / "pick_cases.jsonl") if row["part"] == "held out"]
    return [Case(row["text"], dict.fromkeys(row["fields"], ""), row["fields"]) for row in rows]


async def by_pick(cases, name):
    model, at_once = decidedly.Model(name, like_jev=True), asyncio.Semaphore(8)
    tokens = []

    async def values_of(case):
        async with at_once:
            picks = await decidedly.pick_async(
                case.text, case.fields, model=model, locale=case.locale, today=TODAY
            )
        tokens.append(picks.modelled_tokens / len(case.labels))
        return picks.value

    found = await asyncio.gather(*map(values_of, cases))
    print(f"  {sum(tokens) / len(tokens):,.0f} modelled tokens a field")
    return found


def by_squad(cases):
    def questions(case):
        return {name: f"What is {about or 'the ' + name}?" for name, about in case.fields.items()}

    asked = json.dumps([(case.text, questions(case)) for case in cases])
    command = [peer_command("python"), "-c", _SQUAD]
    return json.loads(subprocess.check_output(command, input=asked, text=True))


def on_one_line(value):
    return " ".join(value.split()) if isinstance(value, str) else value


def report(cases, found, *, errors):
    cells, misses = [], Counter()
    for case, values in zip(cases, found, strict=True):
        for name in case.labels:
            given, label = on_one_line(values[name]), on_one_line(case.labels[name])
            cells.append((given, label))
            misses[name] += given != label
            if errors and given != label:
                print(f"    {name}: {given!r}, not {label!r}, in {case.text[:70]!r}")
    absent = [given is None for given, label in cells if label is None]
    hits = sum(given == label for given, label in cells if label is not None)
    filled = sum(given is not None for given, _ in cells)
    print(
        f"  {hits + sum(absent)} of {len(cells)} exact; {sum(absent)} of {len(absent)} absent left "
        f"empty; F1 {2 * hits / (filled + len(cells) - len(absent)):.3f}; misses {dict(+misses)}",
        flush=True,
    )


def row_range(text):
    first, stop = text.split(":")
    return slice(int(first), int(stop))


PARTS = {
    **{
        name: partial(span_task, name)
        for name in ("restaurant8k", "buses", "playlists", "receipts")
    },
    "restaurant8k-train": partial(span_task, "restaurant8k", "train"),
    "documents": documents,
    "sentences": sentences,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parser.add_argument("--model", default="local:xlarge")
    parser.add_argument("--rows", type=row_range, default=slice(None), metavar="FIRST:STOP")
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    for part in arguments.parts:
        print(part, flush=True)
        cases, model, started = PARTS[part]()[arguments.rows], arguments.model, time.process_time()
        found = by_squad(cases) if model == "squad" else asyncio.run(by_pick(cases, model))
        report(cases, found, errors=arguments.errors)
        print(f"  {time.process_time() - started:.0f} CPU seconds", flush=True)
