"""The local models on this machine: what they take up, fetching them, and removing them."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from decidedly.engine.builds import builds_by_source, builds_folder
from decidedly.errors import InputError
from decidedly.hub.cache import downloaded_bytes, remove_download
from decidedly.models.built_in import BUILT_IN, announce_download, is_on_machine
from decidedly.models.menu_encoder import MenuEncoders
from decidedly.models.model import Model
from decidedly.models.opening import implementation
from decidedly.models.versions import source_of
from decidedly.progress import Progress


@dataclass(frozen=True)
class InstalledModel:
    """A local model, and the disk space that its download and its builds take."""

    name: str
    source: str
    download_bytes: int
    built_bytes: int


def installed_models() -> list[InstalledModel]:
    """List the built-in models, present or not, and every other model that has been built."""
    builds, downloads = builds_by_source(), downloaded_bytes()
    names = {source: f"local:{size}" for size, source in BUILT_IN.items()}
    names |= {source: f"local:{source}" for source in builds if source not in names}
    return [
        InstalledModel(
            name,
            source,
            download_bytes=downloads.get(source, 0),
            built_bytes=sum(_size(folder) for folder in builds.get(source, ())),
        )
        for source, name in names.items()
    ]


def opens_without_download(model: Model) -> bool:
    """Tell whether a model or an encoder can be opened without fetching its weights.

    That is always so for one that runs elsewhere. A local one may still have to be built.
    """
    return not model.back_end.local or is_on_machine(source_of(model))


def fetch(model: Model, progress: Progress) -> None:
    """Download and build an encoder, or a model with the encoder that helps it with menus."""
    implementation(model)  # Nothing is downloaded where it could not run.
    from decidedly.encoders.encoder import shared_encoder
    from decidedly.engine.building import built_model

    if not model.back_end.embedded:
        shared_encoder(source_of(model), progress)
        return
    announce_download(model.source)
    built_model(model.source, progress)
    MenuEncoders(progress)()


def remove(model: Model, *, download: bool) -> int:
    """Delete a model's builds, and return the bytes freed. A folder of the user's is left alone.

    Other programs share the Hugging Face cache, so the download goes only with `download`.
    """
    # A folder has a build for each state that it has been in, and may itself be gone by now.
    earlier = builds_by_source().get(str(Path(model.source).resolve()), set())
    freed = 0
    try:
        for folder in {builds_folder(model.source), *earlier}:
            freed += _size(folder)
            with suppress(FileNotFoundError):
                shutil.rmtree(folder)
        if download and not Path(model.source).is_dir():
            freed += remove_download(model.source)
    except OSError as error:
        raise InputError(f"Cannot remove {model.name}: {error}") from error
    return freed


def download_size(model: Model) -> int:
    """Return the bytes that a model takes in the Hugging Face cache."""
    return downloaded_bytes().get(model.source, 0)


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())
