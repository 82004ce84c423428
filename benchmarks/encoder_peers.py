"""Compares our encoders' vectors with those of sentence-transformers.

    python benchmarks/encoder_peers.py PYTHON

PYTHON is an interpreter that has sentence-transformers, which this project does not install. It
saves variants of a small model, each with other modules, and embeds the sample tickets with those
and with some published models. Ours then reads the same files. The second column is what would
come of ignoring the declared settings.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TICKETS = Path(__file__).parents[1] / "examples" / "tickets.csv"
TEXT_COUNT = 24
BASE = "sentence-transformers/all-MiniLM-L6-v2"
# Each with the prompt that its model card asks for.
PUBLISHED = {
    BASE: None,
    "intfloat/e5-small-v2": "query: ",
    "sentence-transformers/all-mpnet-base-v2": None,
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": None,
}


def sample_texts() -> list[str]:
    with TICKETS.open(encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)][:TEXT_COUNT]


def save_references(folder: Path) -> None:
    """Write the variants, and every model's vectors. This runs in the other interpreter."""
    import torch
    from sentence_transformers import SentenceTransformer, models

    torch.manual_seed(0)
    transformer = models.Transformer(BASE)
    width = transformer.auto_model.config.hidden_size

    def variant(pooling: str, *layers: object, **settings: object) -> SentenceTransformer:
        modules = [transformer, models.Pooling(width, pooling), *layers]
        return SentenceTransformer(modules=modules, device="cpu", **settings)

    variants = {mode: variant(mode) for mode in ("cls", "max", "weightedmean", "lasttoken")}
    variants["dense"] = variant("mean", models.Dense(width, width), models.Normalize())
    variants["prompt"] = variant("mean", prompts={"own": "Ticket: "}, default_prompt_name="own")
    vectors = {}
    for name, model in variants.items():
        model.save(str(folder / name))
        vectors[str(folder / name)] = model.encode(sample_texts()).tolist()
    for name, prompt in PUBLISHED.items():
        model = SentenceTransformer(name, device="cpu")
        vectors[name] = model.encode(sample_texts(), prompt=prompt).tolist()
    (folder / "vectors.json").write_text(json.dumps(vectors))


def compare(python: str) -> None:
    from decidedly.encoders.encoder import Encoder

    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([python, __file__, "--references", folder], check=True)
        references = json.loads(Path(folder, "vectors.json").read_text())
        print(f"The least cosine with sentence-transformers, over {TEXT_COUNT} texts:")
        for source, rows in references.items():
            theirs = np.array(rows) / np.linalg.norm(rows, axis=1, keepdims=True)
            obeyed, ignored = (
                (Encoder(source, version=version).vectors(sample_texts()) * theirs).sum(axis=1)
                for version in (2, 1)
            )
            print(f"{obeyed.min():7.4f} {ignored.min():7.4f}  {Path(source).name}")


if __name__ == "__main__":
    if sys.argv[1] == "--references":
        save_references(Path(sys.argv[2]))
    else:
        compare(sys.argv[1])
