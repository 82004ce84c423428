"""Builds an encoder's 8-bit graph once, and keeps it in the cache."""

import hashlib
import tempfile
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from decidedly.files.folders import cache_folder

if TYPE_CHECKING:
    import onnx

# Raise it whenever the same weights would give another graph.
_BUILD_VERSION = 3
_READ_BYTES = 1 << 20


def built_encoder(weights: Path) -> Path | bytes:
    """Return the path of the 8-bit graph for an ONNX export or a checkpoint.

    A build that is missing or damaged is made anew. Where the cache cannot be written, the graph
    is returned as bytes.
    """
    status = weights.stat()
    stamp = (_BUILD_VERSION, str(weights.resolve()), status.st_size, status.st_mtime_ns)
    name = hashlib.sha256(repr(stamp).encode()).hexdigest()[:16]
    graph = cache_folder() / "encoders" / f"{name}.onnx"
    if not _is_intact(graph):
        try:
            _build(weights, graph)
        except OSError:
            return bytes(_quantised_graph(weights).SerializeToString())
    return graph


def _quantised_graph(weights: Path) -> "onnx.ModelProto":
    # Only a first use pays for importing onnx.
    import onnx

    from decidedly.encoders.graphs import encoder_graph
    from decidedly.encoders.quantisation import quantise

    model = onnx.load(weights) if weights.suffix == ".onnx" else encoder_graph(weights)
    quantise(model)
    return model


def _build(weights: Path, graph: Path) -> None:
    """Write the graph, its weights and their checksum, each by an atomic rename.

    Weights in a file of their own are memory-mapped, so words that no text holds take no memory.
    """
    import onnx

    graph.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=graph.parent) as scratch:
        draft = Path(scratch, graph.name)
        location = draft.with_suffix(".weights").name
        onnx.save(_quantised_graph(weights), draft, save_as_external_data=True, location=location)
        draft.with_suffix(".crc32").write_bytes(_checksum(draft))
        for suffix in (".weights", ".onnx", ".crc32"):
            draft.with_suffix(suffix).replace(graph.with_suffix(suffix))


def _is_intact(graph: Path) -> bool:
    """Return whether a build is whole. Damaged weights would load, and give wrong vectors."""
    try:
        return graph.with_suffix(".crc32").read_bytes() == _checksum(graph)
    except OSError:
        return False


def _checksum(graph: Path) -> bytes:
    checksum = 0
    for path in (graph, graph.with_suffix(".weights")):
        with path.open("rb") as file:
            while block := file.read(_READ_BYTES):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}".encode()
