"""The local models on this machine: what they take up, fetching them, and removing them."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from decidedly.engine.builds import builds_by_source, builds_folder
from decidedly.hub.cache import downloaded_bytes, remove_download
from decidedly.models.built_in import BUILT_IN, announce_download
from decidedly.models.menu_encoder import load_menu_encoder
from decidedly.models.model import Model
from decidedly.models.opening import implementation
from decidedly.progress import Progress


@dataclass(frozen=True)
class InstalledModel:
    name: str
    source: str
    download_bytes: int
    built_bytes: int


def installed_models() -> list[InstalledModel]:
    """The built-in models, present or not, and every other model that has been built."""
    names = {source: f"local:{size}" for size, source in BUILT_IN.items()}
    built = builds_by_source()
    names |= {source: f"local:{source}" for source in built if source not in names}
    downloads = downloaded_bytes()
    return [
        InstalledModel(
            name, source, downloads.get(source, 0), sum(map(_size, built.get(source, ())))
        )
        for source, name in names.items()
    ]


def fetch(model: Model, progress: Progress) -> None:
    """The model, and the sentence encoder that it needs for long menus."""
    implementation(model)  # nothing is downloaded where it could not run
    from decidedly.engine.building import built_model

    announce_download(model.source)
    built_model(model.source, progress)
    load_menu_encoder(progress)


def remove(model: Model) -> int:
    """Delete a model's graphs and its download, never a folder of the user's. Gives bytes freed."""
    built = builds_by_source()
    folders = {builds_folder(model.source), *built.get(str(Path(model.source).resolve()), ())}
    freed = sum(map(_size, folders))
    for folder in folders:
        with suppress(FileNotFoundError):
            shutil.rmtree(folder)
    return freed + (0 if Path(model.source).is_dir() else remove_download(model.source))


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if path.is_file())
