"""Names a model so that a file can tell it from any other, in this release or a later one."""

from decidedly.engine.builds import built_revision
from decidedly.hub.revisions import DEFAULT_ENCODER, LARGE_ENCODER, revision
from decidedly.models.built_in import BUILT_IN
from decidedly.models.model import Model
from decidedly.models.resolving import ResolvedModel, resolve
from decidedly.progress import Progress


def short_name(name: str) -> str:
    """Return the alias of a built-in model, such as `local:small`, or else the name itself."""
    aliases = {f"local:{source}": f"local:{size}" for size, source in BUILT_IN.items()}
    return {**aliases, f"embed:{DEFAULT_ENCODER}": "embed"}.get(name, name)


def encoder_named(name: str = "embed") -> ResolvedModel:
    """Resolve the name of a sentence encoder."""
    return resolve(name, needs="choices")


def large_embedder() -> ResolvedModel:
    """Resolve the larger of the built-in sentence encoders."""
    return encoder_named(f"embed:{LARGE_ENCODER}")


def source_of(model: Model) -> str:
    """Return the repository or folder of a local model or an encoder."""
    return model.source if model.target else DEFAULT_ENCODER


def revision_of(model: Model, progress: Progress) -> str:
    """Return the revision of the weights that a local model or an encoder really runs on."""
    if model.back_end.embedded and (built_from := built_revision(model.source)):
        return built_from
    return revision(source_of(model), progress)
