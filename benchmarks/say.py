"""Correct answers from `say` and `talk`, beside the same model writing freely.

    python benchmarks/say.py [free say talk]

It uses the last 200 TREC questions; say was tuned on the first 100. The composers run through the
hosted stand-in. Free writing is greedy, in float32, under the prompt that the composers get.
"""

import json
import sys
from statistics import fmean

from harness import DATA, MEDIUM

import decidedly
from decidedly.engine.engine import Engine
from decidedly.engine.network import Halt
from decidedly.evals.suites.answers.question_file import holds_answer
from decidedly.lockstep import together
from decidedly.readouts.draft.readouts import DEFAULT_OPENING
from decidedly.readouts.scorer import likeliest

LINES = (DATA / "qa" / "trec-300.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES[100:]]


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
        for text in scorer.run(together(write(case["question"]) for case in batch), Halt())
    ]


def composed(name):
    model, compose = decidedly.Model("local:medium", like_jev=True), getattr(decidedly, name)
    return (compose(case["question"], model=model) for case in CASES)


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
        f"modelled tokens: mean {fmean(tokens):,.0f}, most {max(tokens):,}"
    )


for name in sys.argv[1:] or ["free", "say", "talk"]:
    replies = []
    for reply in write_freely() if name == "free" else composed(name):
        replies.append(reply)
        if len(replies) % 25 == 0:
            print(summary(name, replies), flush=True)
