"""The peers of teach.py, on their own interpreter and with their default settings."""

import csv
import json
import pickle
import sys
import time
from pathlib import Path

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def columns(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["intent"] for row in rows]


def embedded(texts):
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(ENCODER, device="cpu").encode(texts)


def fit(cases, head):
    from sklearn.linear_model import LogisticRegression

    texts, labels = columns(cases)
    Path(head).write_bytes(pickle.dumps(LogisticRegression(C=20).fit(embedded(texts), labels)))


def answer(head, output, table):
    texts, _ = columns(table)
    model = pickle.loads(Path(head).read_bytes())
    shares = model.predict_proba(embedded(texts))
    with Path(output).open("w", encoding="utf-8", newline="") as file:
        rows = zip(texts, model.classes_[shares.argmax(1)], shares.max(1), strict=True)
        csv.writer(file).writerows([("text", "answer", "probability"), *rows])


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
    {job.__name__: job for job in (fit, answer, setfit)}[sys.argv[1]](*sys.argv[2:])
