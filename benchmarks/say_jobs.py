"""say's real jobs, on the cases in say_jobs.yaml. It prints every output.

    python benchmarks/say_jobs.py MODEL tuning|held_out [passages titles board basic]

Answers from a text are scored here. The others are labelled by the rule in that file.
"""

import sys
from pathlib import Path

import yaml
from harness import DATA

import decidedly
from decidedly.evals.suites.answers.question_file import holds_answer

CASES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))


def passages(cases, model):
    right, declined = [], []
    for passage in cases:
        for question, answers in passage["questions"].items():
            reply = decidedly.say(question, context=passage["text"], grounded=True, model=model)
            good = any(holds_answer(reply.text, answer) for answer in answers)
            (right if answers else declined).append(good if answers else not reply.answered)
            yield f"{question} | {reply.text or '(declined)'} | {reply.source or ''}"
    yield f"right: {sum(right)} of {len(right)}; declined: {sum(declined)} of {len(declined)}"


def titles(cases, model):
    for text in cases:
        yield f"{text[:40]} | {decidedly.title(text, model=model)}"


def board(cases, model):
    for prompt in cases:
        reply = decidedly.say(prompt, phrases=CASES["board"], alternatives=3, model=model)
        yield " | ".join([prompt, *reply.alternatives])


def basic(cases, model):
    words = DATA / "words" / "ogden-basic-english-850.txt"
    for prompt in cases:
        yield f"{prompt} | {decidedly.say(prompt, vocab=words, inflect=True, model=model)}"


if __name__ == "__main__":
    model, half, *names = sys.argv[1:]
    jobs = {job.__name__: job for job in (passages, titles, board, basic)}
    for name in names or jobs:
        for line in jobs[name](CASES[half][name], model):
            print(line, flush=True)
