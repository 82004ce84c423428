"""The composers on the 12 test questions: medium model, hosted stand-in, default settings.

python benchmarks/composers.py [talk diffuse spell greedy say]

Each composer has a process of its own, so that none finds another's work in the cache.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import fmean, median

from harness import megabytes, transformers_peer

import decidedly

QUESTIONS = Path(__file__).with_name("questions.txt").read_text(encoding="utf-8").splitlines()
MODEL = decidedly.Model("local:medium", like_jev=True)


def answer_all(name):
    compose = getattr(decidedly, "spell" if name == "greedy" else name)
    settings = {"mode": "greedy"} if name == "greedy" else {}
    compose("Hello?", model=MODEL, **settings)  # loads the model and the word lists
    return [compose(question, model=MODEL, **settings) for question in QUESTIONS], megabytes()


if __name__ == "__main__":
    with transformers_peer() as peer_seconds:
        for name in sys.argv[1:] or ["talk", "diffuse", "spell", "greedy", "say"]:
            baseline = [peer_seconds(range(100, 140), 20) for _ in range(2)]
            with ProcessPoolExecutor(1) as pool:
                replies, peak = pool.submit(answer_all, name).result()
            baseline += [peer_seconds(range(100, 140), 20) for _ in range(2)]
            print(f"\n{name}")
            for question, reply in zip(QUESTIONS, replies, strict=True):
                print(
                    f"  {question} {reply.text!r}" + ("" if reply.complete else f" [{reply.stop}]")
                )
            seconds, tokens = (
                fmean(r.seconds for r in replies),
                fmean(r.modelled_tokens for r in replies),
            )
            theirs, characters = median(baseline), fmean(len(r.text) for r in replies)
            print(
                f"  {seconds:.2f} s an answer, {seconds / theirs:.2f} times transformers' "
                f"{theirs:.2f} s for 20 tokens; peak {peak:.0f} MB\n"
                f"  modelled: {tokens:,.0f} tokens, {tokens / characters:,.0f} a character, "
                f"{fmean(r.modelled_seconds for r in replies):.2f} s",
                flush=True,
            )
