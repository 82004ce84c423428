"""Finds the GGUF file that `llama.cpp:` names, on disk or on the Hugging Face hub."""

import mmap
import re
from collections.abc import Iterable
from pathlib import Path

from decidedly.checks import quoted
from decidedly.errors import InputError, ModelError
from decidedly.progress import Progress

_MAGIC = b"GGUF"
# A decision model has the key ARCH.decision.type. In the file, the code for a string follows it.
_DECISION_KEY = b".decision.type\x08\0\0\0"
# The keys come first, and the largest vocabularies among them take a quarter of this.
_MAX_HEADER_BYTES = 64 * 2**20
# Eight bits keep probabilities close to the original's. llama.cpp's own default comes second.
_USUAL_QUANTISATIONS = ("Q8_0", "Q4_K_M")
_REPOSITORY = re.compile(r"(?P<repo>\w[\w.-]*/[\w.-]+)(:(?P<quantisation>[\w.-]+))?")
_SHARD = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")
# These lie beside a model, and are not one: its projector for images, and its importance matrix.
_COMPANION = re.compile("mmproj|imatrix", re.IGNORECASE)


def gguf_path(target: str, progress: Progress) -> Path:
    """Return the file for a path or an `OWNER/REPO[:QUANTISATION]`, downloading it if need be."""
    path = Path(target).expanduser()
    if path.is_file():
        return path.absolute()
    named = _REPOSITORY.fullmatch(target)
    if named is None or path.is_dir() or named["repo"].lower().endswith(".gguf"):
        raise InputError(
            f"{quoted(target)} is neither a GGUF file nor a Hugging Face repository such as "
            "OWNER/REPO or OWNER/REPO:Q4_K_M."
        )
    return _fetch(named["repo"], named["quantisation"], progress)


def is_decision_model(path: Path) -> bool:
    """Tell whether a GGUF file declares a trained decision model. Any other file is refused."""
    try:
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise InputError(f"{path} is not a GGUF file.")
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
                return contents.find(_DECISION_KEY, 0, _MAX_HEADER_BYTES) != -1
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _fetch(repo: str, quantisation: str | None, progress: Progress) -> Path:
    """Return a model's first file. The hub is asked unless the first choice is cached."""
    from decidedly.hub.downloads import fetch
    from decidedly.hub.repository_files import cached_files, hub_files

    wanted = (quantisation,) if quantisation else _USUAL_QUANTISATIONS
    cached = cached_files(repo)
    whole_and_cached = {name: shards for name, shards in _models(cached).items() if _whole(shards)}
    if name := _first_with(wanted[:1], whole_and_cached):
        return cached[whole_and_cached[name][0]]
    try:
        models, is_online = _models(hub_files(repo)), True
    except ModelError:
        if not whole_and_cached:
            raise
        models, is_online = whole_and_cached, False
    name = _first_with(wanted, models)
    if name is None and quantisation is None and len(models) == 1:
        [name] = models
    if name is None:
        if not models:
            raise InputError(f"{repo} holds no GGUF file. For safetensors, use local:{repo}.")
        raise InputError(
            f"{repo} has no {' or '.join(wanted)} file{'' if is_online else ' on this machine'}. "
            f"Add a colon and the end of one of these names: {', '.join(models)}."
        )
    paths = [cached.get(shard) or fetch(repo, shard, progress) for shard in models[name]]
    return paths[0]


def _models(filenames: Iterable[str]) -> dict[str, list[str]]:
    """Group a repository's files by model, since a large one is split into numbered shards."""
    models: dict[str, list[str]] = {}
    for filename in sorted(filenames):
        if filename.endswith(".gguf") and not _COMPANION.search(filename):
            name = _SHARD.sub("", filename).removesuffix(".gguf")
            models.setdefault(name, []).append(filename)
    return models


def _whole(shards: list[str]) -> bool:
    numbering = _SHARD.search(shards[0])
    return numbering is None or len(shards) == int(numbering[0].rpartition("-")[2])


def _first_with(quantisations: Iterable[str], names: Iterable[str]) -> str | None:
    """Return the name that ends in the first of the quantisations that any name ends in."""
    for quantisation in quantisations:
        ending = re.compile(rf"(^|[-_./]){re.escape(quantisation)}$", re.IGNORECASE)
        for name in names:
            if ending.search(name):
                return name
    return None
