"""Correct answers from `say` and `talk`, beside the same model writing freely.

    python benchmarks/say.py [free say talk]

It uses the last 200 TREC questions; say was tuned on the first 100. The composers run through the
hosted stand-in. Free writing is greedy, in float32, under the prompt that the composers get.
Tokens are counted by today's estimate, and by that of the first release.
"""

import json
import runpy
import sys
from pathlib import Path
from statistics import fmean

from harness import DATA, MEDIUM, RELEASE, released_environment

import decidedly
from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.lockstep import together
from decidedly.readouts.draft.readouts import DEFAULT_OPENING
from decidedly.readouts.scorer import likeliest

LINES = (DATA / "qa" / "trec-300.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES[100:]]
RELEASED_TOKENS = []


def write_freely():
    scorer = Engine(MEDIUM, "float32").scorer

    def write(question):
        node, text = scorer.reply_start([*DEFAULT_OPENING, ("user", [question])]), b""
        for _ in range(60):
            [[(token, _)]] = yield [likeliest(node, 1)]
            if token in scorer.tokens.turn_ends:
                break
            node, text = scorer.tree.extend(node, [token]), text + scorer.tokens.spellings[token]
        return text.decode(errors="replace")

    batches = (CASES[first : first + 20] for first in range(0, len(CASES), 20))
    return [
        text
        for batch in batches
        for text in scorer.run(together(write(c["question"]) for c in batch), Halt())
    ]


def composed(name):
    model, estimate = decidedly.Model("local:medium", like_jev=True), released_estimate()
    RELEASED_TOKENS.clear()

    def count(event):
        if event.type == "exchanged":
            RELEASED_TOKENS.append(estimate(event.request))

    compose = getattr(decidedly, name)
    return (compose(case["question"], model=model, on_event=count) for case in CASES)


def released_estimate():
    source = Path(released_environment()["PYTHONPATH"], "decidedly", "protocol", "limits.py")
    return runpy.run_path(str(source))["modelled_tokens"]


def summary(name, replies):
    right = [
        any(holds_answer(str(reply), answer) for answer in case["answers"])
        for case, reply in zip(CASES, replies, strict=False)
    ]
    score = f"{name}: {sum(right)} of {len(replies)} correct"
    if name == "free":
        return score
    weak = [ok for ok, reply in zip(right, replies, strict=True) if reply.weak]
    tokens = [reply.modelled_tokens for reply in replies]
    return (
        f"{score}, {sum(reply.complete for reply in replies)} complete; "
        f"{len(weak)} flagged weak, {sum(weak)} of them correct; "
        f"modelled tokens: mean {fmean(tokens):,.0f}, most {max(tokens):,}; "
        f"by {RELEASE}'s estimate, mean {sum(RELEASED_TOKENS) / len(replies):,.0f}"
    )


for name in sys.argv[1:] or ["free", "say", "talk"]:
    replies = []
    for reply in write_freely() if name == "free" else composed(name):
        replies.append(reply)
        if len(replies) % 25 == 0:
            print(summary(name, replies), flush=True)
