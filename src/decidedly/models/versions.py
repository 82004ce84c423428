"""Names a model so that a file can tell it from any other, in this release or a later one."""

from pathlib import Path

from decidedly.engine.revisions import DEFAULT_ENCODER, LARGE_ENCODER, revision
from decidedly.models.built_in import BUILT_IN
from decidedly.models.model import Model
from decidedly.progress import Progress


def lasting_name(model: Model) -> str:
    """Without the aliases, which a later release may point elsewhere."""
    if not model.back_end.local:
        return str(model.name)
    source = source_of(model)
    return f"{model.kind}:{Path(source).resolve() if Path(source).is_dir() else source}"


def short_name(name: str) -> str:
    aliases = {f"local:{source}": f"local:{size}" for size, source in BUILT_IN.items()}
    return {**aliases, f"embed:{DEFAULT_ENCODER}": "embed"}.get(name, name)


def large_embedder() -> Model:
    return Model(f"embed:{LARGE_ENCODER}")


def source_of(model: Model) -> str:
    return model.source if model.target else DEFAULT_ENCODER


def revision_of(model: Model, progress: Progress) -> str:
    """Of a local model."""
    return revision(source_of(model), progress)
