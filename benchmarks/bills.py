"""The token estimate against real bills: python benchmarks/bills.py BILLS.jsonl

Each line has `exp`, `request` and `billed_input_tokens`, as in results/round2/estimator-cases.jsonl
of blowxian/jev-fanout-bench.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

from decidedly.protocol.limits import modelled_tokens
from decidedly.protocol.questions import Request

errors = defaultdict(list)
for bill in map(json.loads, Path(sys.argv[1]).read_bytes().splitlines()):
    estimate = modelled_tokens(Request.model_validate(bill["request"]))
    for group in ("all", bill["exp"]):
        errors[group].append(abs(estimate / bill["billed_input_tokens"] - 1))
for group, each in errors.items():
    print(f"{group}: {len(each)} bills, median error {median(each):.1%}, worst {max(each):.1%}")
