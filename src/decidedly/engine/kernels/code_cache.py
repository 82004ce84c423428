"""Keeps the kernels' machine code on disk, in place of numba's own cache.

numba's cache lies beside the source, is passed over unless it can be written to, does not notice a
change to a function that is called from another file, and crashes on a damaged file. This one lies
under `DECIDEDLY_CACHE`, names each file for all that decides its content, and checks what it reads.
Whatever cannot be read or written is simply compiled again.
"""

import hashlib
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult

from decidedly.engine.digests import source_digest
from decidedly.engine.kernels.cpu import CPU_FEATURES, CPU_NAME, PLATFORM
from decidedly.files.folders import cache_folder

FOLDER = cache_folder() / "kernels"

_CHECKSUM_BYTES = hashlib.sha256().digest_size
# All that decides a function's machine code, apart from its name and its arguments' types.
_TOOLCHAIN = (
    source_digest("kernels/*.py"),
    numba.__version__,
    llvmlite.__version__,
    sys.implementation.cache_tag,
    PLATFORM,
    CPU_NAME,
    sorted(CPU_FEATURES),
)


class CodeCache(NullCache):  # type: ignore[misc]
    """One function's machine code: a file for each signature, which begins with its checksum."""

    def __init__(self, function_name: str) -> None:
        self._function_name = function_name

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the compiled function for a signature, or None if it must be compiled."""
        try:
            content = self._path(signature).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        if hashlib.sha256(code).digest() != checksum:
            return None
        context.refresh()  # The code links to numba's runtime, which this loads.
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, result: Any) -> None:
        """Keep a compiled function if the folder allows. A torn write fails its checksum."""
        code = serialize.dumps(result._reduce())
        with suppress(OSError):
            FOLDER.mkdir(parents=True, exist_ok=True)
            self._path(signature).write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, signature: Any) -> Path:
        key = hashlib.sha256(repr((_TOOLCHAIN, signature)).encode()).hexdigest()[:16]
        return FOLDER / f"{self._function_name}-{key}.bin"
