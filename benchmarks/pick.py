"""pick's exact matches, candidate recall and modelled tokens, through the hosted stand-in.

    python benchmarks/pick.py ["held out" | tuning]

The cases in pick_cases.jsonl are model-labelled, and were written before pick was tuned.
"""

import json
import sys
from pathlib import Path

import decidedly
from decidedly.tasks.pick import spans
from decidedly.tasks.pick.fields import _LONGEST_RUN, _MOST_SPANS

lines = Path(__file__).with_name("pick_cases.jsonl").read_text(encoding="utf-8").splitlines()
model = decidedly.Model("local:large", like_jev=True)
for part in sys.argv[1:] or ["tuning", "held out"]:
    present, absent, recalled, tokens = [], [], [], 0
    for case in (case for case in map(json.loads, lines) if case["part"] == part):
        text = case["text"]
        picks = decidedly.pick(text, list(case["fields"]), model=model)
        offered = spans.candidates(text, spans.sentences(text), _LONGEST_RUN, _MOST_SPANS)
        tokens += picks.modelled_tokens
        for name, right in case["fields"].items():
            picked = picks.fields[name]
            (present if right else absent).append(picked.text == right)
            recalled += [right in offered] if right else []
            if picked.text != right:
                print(f"  {name}: {picked.text!r} ({picked.probability}), not {right!r}")
    fields = len(present) + len(absent)
    print(
        f"{part}: {sum(present + absent)} of {fields} exact ({sum(present)} of {len(present)} "
        f"present, {sum(absent)} of {len(absent)} absent); candidate recall {sum(recalled)} of "
        f"{len(recalled)}; {tokens / fields:,.0f} modelled tokens a field"
    )
