"""One way to run a model, as a process that `runtimes.py` talks to in JSON lines.

A line asks for `tokens` to be read, of which `cached` are read first and not timed. The reply is
the seconds taken. With `rows`, it saves the probabilities after every token to that file.
"""

import json
import os
import sys
import time

import numpy as np


def decidedly(source):
    from decidedly.engine import network
    from decidedly.engine.engine import Engine
    from decidedly.readouts.probes import Probe

    scorer = Engine(source).scorer

    def probing(nodes):
        return (yield [Probe(node, np.copy) for node in nodes])

    def read(tokens, every):
        ends = range(1, len(tokens) + 1) if every else [len(tokens)]
        nodes = [scorer.tree.extend(scorer.tree.root, tokens[:end]) for end in ends]
        return scorer.run(probing(nodes), network.Halt())

    return read


def llama_cpp(path):
    import llama_cpp

    threads = len(os.sched_getaffinity(0))
    settings = {"n_ctx": 2048, "n_threads": threads, "n_threads_batch": threads, "verbose": False}
    model = llama_cpp.Llama(path, flash_attn=True, **settings)

    def read(tokens, every):
        if every:
            whole = llama_cpp.Llama(path, logits_all=True, flash_attn=True, **settings)
            whole.eval(tokens)
            return np.exp(whole.logits_to_logprobs(whole.scores[: len(tokens)]))
        known = min(model.n_tokens, len(tokens))
        model.n_tokens = int(np.cumprod(model.input_ids[:known] == tokens[:known]).sum())
        return model.eval(tokens[model.n_tokens :])

    return read


def transformers(source):
    import torch
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)

    @torch.inference_mode()
    def read(tokens, every):
        return model(torch.tensor([tokens]), logits_to_keep=0 if every else 1).logits[0].softmax(-1)

    return read


if __name__ == "__main__":
    runtimes = {"decidedly": decidedly, "llama_cpp": llama_cpp, "transformers": transformers}
    read = runtimes[sys.argv[1]](sys.argv[2])
    for line in sys.stdin:
        asked = json.loads(line)
        if asked["cached"]:
            read(asked["tokens"][: asked["cached"]], every=False)
        started = time.perf_counter()
        rows = read(asked["tokens"], every=bool(asked["rows"]))
        seconds = time.perf_counter() - started
        if asked["rows"]:
            np.save(asked["rows"], np.asarray(rows))
        print(seconds, flush=True)
