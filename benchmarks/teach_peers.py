"""The peers of teach.py, on their own interpreter and with their default settings."""

import csv
import json
import sys
import time
from pathlib import Path

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODERS = {"embedding": ENCODER, "large embedding": "sentence-transformers/all-mpnet-base-v2"}


def columns(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["intent"] for row in rows]


def answer(cases, table, output, *evidence):
    """Prints the seconds of its start-up and of answering; fitting counts in neither."""
    started = time.perf_counter()
    import numpy as np
    from sentence_transformers import SentenceTransformer
    from sklearn.linear_model import LogisticRegression

    encoders = [SentenceTransformer(ENCODERS[kind], device="cpu") for kind in evidence]

    def embedded(texts):
        return np.hstack([encoder.encode(texts) for encoder in encoders])

    loaded = time.perf_counter()
    texts, labels = columns(cases)
    model = LogisticRegression(C=20).fit(embedded(texts), labels)
    fitted = time.perf_counter()
    texts, _ = columns(table)
    shares = model.predict_proba(embedded(texts))
    with Path(output).open("w", encoding="utf-8", newline="") as file:
        rows = zip(texts, model.classes_[shares.argmax(1)], shares.max(1), strict=True)
        csv.writer(file).writerows([("text", "answer", "probability"), *rows])
    print(json.dumps([loaded - started, time.perf_counter() - fitted]))


def setfit(cases, test):
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(ENCODER)
    train = Dataset.from_dict(dict(zip(("text", "label"), columns(cases), strict=True)))
    arguments = TrainingArguments(num_iterations=5, report_to="none", save_strategy="no")
    started = time.process_time()
    Trainer(model, arguments, train).train()
    cpu_s = time.process_time() - started
    texts, labels = columns(test)
    right = sum(str(a) == b for a, b in zip(model.predict(texts), labels, strict=True))
    print("\n" + json.dumps({"share": [right, len(labels)], "cpu_s": cpu_s}))


if __name__ == "__main__":
    {job.__name__: job for job in (answer, setfit)}[sys.argv[1]](*sys.argv[2:])
