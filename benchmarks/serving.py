"""`decidedly serve` over HTTP on loopback, with the medium model.

python benchmarks/serving.py [peer conformance length soak]
"""

import asyncio
import random
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx2
from harness import (
    MEDIUM,
    answer_numbers,
    largest_gap,
    megabytes,
    our_server,
    peer_command,
    server,
    shared_request,
)

TICKET = shared_request("ticket-8-questions")
_FLOAT32_PEER = """
import runpy, llm2jev.backends
llm2jev.backends.HF.__init__.__defaults__ = (None, "float32")
runpy.run_module("llm2jev", run_name="__main__")
"""


def post(url, body):
    with httpx2.Client(timeout=600) as client:
        started = time.perf_counter()
        response = client.post(f"{url}/v1/systemone", json=body).raise_for_status()
        return time.perf_counter() - started, response.json()


def with_new_state(body, number):
    """Return the body with a number before its state, so that no cache can help with it."""
    return body | {"state": f"{number}: {body['state']}"}


def peer():
    """Time this server against llm2jev, which runs in float32 on a CPU that lacks bfloat16."""
    flags = ["--backend", "hf", "--model", MEDIUM]
    servers = {"this engine": our_server()}
    if "bf16" in Path("/proc/cpuinfo").read_text():
        servers["llm2jev"] = server(peer_command("llm2jev"), *flags)
    else:
        servers["llm2jev in float32"] = server(peer_command("python"), "-c", _FLOAT32_PEER, *flags)
    with ExitStack() as stack:
        urls = {name: stack.enter_context(starting)[0] for name, starting in servers.items()}
        for request in ("ticket-8-questions", "choice-255-options"):
            times = {name: [] for name in urls}
            for number in range(3):
                for name, url in urls.items():
                    times[name].append(
                        post(url, with_new_state(shared_request(request), number))[0]
                    )
                    time.sleep(0.3)
            ours = median(times["this engine"][1:])
            for name, (first, *later) in times.items():
                print(
                    f"{request}, {name}: {median(later):.3f} s, {median(later) / ours:.1f} times "
                    f"ours; the first request {first:.2f} s",
                    flush=True,
                )


def conformance():
    for flags in ([], ["--key", "benchmark"]):
        with our_server("medium", *flags) as (url, _):
            subprocess.run([peer_command("jevcompat"), "test", url, *flags], check=False)


def length():
    words = TICKET["state"].replace("449", "").split()
    for tokens, repeats in ((200, 5), (2000, 3), (7900, 1)):
        with our_server() as (url, process):
            post(url, TICKET)
            # These words average 1.15 tokens.
            states = [
                " ".join(random.Random(seed).choices(words, k=int(tokens / 1.15)))
                for seed in range(repeats)
            ]
            runs = [post(url, TICKET | {"state": state}) for state in states]
            seconds, computed = median(run[0] for run in runs), runs[0][1]["usage"]["input_tokens"]
            print(
                f"a state of {tokens} tokens ({computed} with the questions): "
                f"{seconds:.2f} s, peak {megabytes(process.pid):.0f} MB"
            )


def soak(clients=16, seconds=120):
    async def client(url, seed, statuses, gaps, expected):
        rng, end = random.Random(seed), time.monotonic() + seconds
        async with httpx2.AsyncClient() as http:
            while time.monotonic() < end:
                known = rng.random() < 0.3
                number = rng.randrange(len(expected)) if known else rng.randrange(10**9)
                questions = dict(rng.sample(list(TICKET["questions"].items()), rng.randint(1, 8)))
                body = with_new_state(TICKET, number) | {"questions": questions}
                try:
                    patience = rng.uniform(0.05, 3) if rng.random() < 0.25 else 120
                    response = await http.post(f"{url}/v1/systemone", json=body, timeout=patience)
                except httpx2.TimeoutException:
                    statuses["hung up"] += 1
                    continue
                statuses[response.status_code] += 1
                if known and response.is_success:
                    gaps.append(largest_gap(expected[number], answer_numbers(response.json())))

    async def watch(pid, memory):
        for _ in range(6):
            await asyncio.sleep(seconds / 6)
            memory.append(round(megabytes(pid, "VmRSS")))

    async def crowd(url, pid, expected):
        statuses, gaps, memory = Counter(), [], []
        await asyncio.gather(
            watch(pid, memory),
            *(client(url, seed, statuses, gaps, expected) for seed in range(clients)),
        )
        print(
            f"{dict(statuses)}; largest drift {max(gaps):.3f} in {len(gaps)} answers; "
            f"MB every {seconds // 6} s: {memory}"
        )

    with our_server() as (url, _):
        bodies = [with_new_state(TICKET, number) for number in range(10)]
        expected = [answer_numbers(post(url, body)[1]) for body in bodies]
    with our_server() as (url, process):
        asyncio.run(crowd(url, process.pid, expected))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (peer, conformance, length, soak)}
    for name in sys.argv[1:] or parts:
        parts[name]()
