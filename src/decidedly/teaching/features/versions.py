"""Says exactly what computed a feature: which weights, and which code."""

import asyncio
import hashlib
from functools import cache
from pathlib import Path

from decidedly.models.resolving import ResolvedModel
from decidedly.models.versions import revision_of
from decidedly.progress import Progress
from decidedly.teaching.taught_file import ModelVersion

_ROOT = Path(__file__).parents[2]
# These packages word the prompts and do the arithmetic for the models that are run or read here.
_MODEL_PACKAGES = ("encoders", "engine", "models", "protocol", "readouts")
_SOURCE_SUFFIXES = (".py", ".json")


async def local_version(model: ResolvedModel, progress: Progress) -> ModelVersion:
    """Return the name and revision of a local model's weights, without loading them."""
    revision = await asyncio.to_thread(revision_of, model, progress)
    return ModelVersion(name=model.identity.source, revision=revision)


@cache
def model_code_digest() -> str:
    """Return a hash of the code that runs models, so that no cached value outlives a change."""
    digest = hashlib.sha256()
    for package in _MODEL_PACKAGES:
        for path in sorted((_ROOT / package).rglob("*")):
            if path.suffix in _SOURCE_SUFFIXES:
                digest.update(path.read_bytes())
    return digest.hexdigest()
