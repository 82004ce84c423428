"""Fetches WiC once. Its licence, CC BY-NC 4.0, keeps it out of this package."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Literal
from zipfile import ZipFile

from decidedly.errors import InputError, ModelError, Setting
from decidedly.files.folders import cache_folder
from decidedly.files.outputs import write_text

URL = "https://pilehvar.github.io/wic/package/WiC_dataset.zip"
SHA256 = "f1a2fb67d903c5b9b1180f1035d4228f7c0254e8f5f868d556235457046bd4b2"
CREDIT = "WiC, by Pilehvar and Camacho-Collados (2019), CC BY-NC 4.0"

_TIMEOUT_S = 30
_FILES = ("dev/dev.data.txt", "dev/dev.gold.txt", "train/train.data.txt", "train/train.gold.txt")


def wic_file(split: Literal["dev", "train"], announce: Callable[[str], None]) -> Path:
    """Return the path of a split's data file, first downloading WiC if it is not in the cache."""
    folder = cache_folder() / "wic"
    if not all((folder / name).exists() for name in _FILES):
        with ZipFile(io.BytesIO(_download())) as archive:
            for name in _FILES:
                try:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                except OSError as error:
                    raise InputError(f"Cannot write {folder}: {error.strerror}.") from error
                write_text(folder / name, archive.read(name).decode())
        announce(f"Downloaded {CREDIT}, to {folder}.")
    return folder / split / f"{split}.data.txt"


def _download() -> bytes:
    """Return the archive of WiC 1.0, or say how to do without the download."""
    import httpx2

    remedy = (f"Get {URL} yourself, unzip it, and pass ", Setting("data", "dev/dev.data.txt"), ".")
    try:
        reply = httpx2.get(URL, timeout=_TIMEOUT_S, follow_redirects=True).raise_for_status()
    except httpx2.HTTPError as error:
        raise ModelError("Cannot download WiC. ", *remedy) from error
    if hashlib.sha256(reply.content).hexdigest() != SHA256:
        raise ModelError("The download is not WiC 1.0, as its hash differs. ", *remedy)
    return reply.content
