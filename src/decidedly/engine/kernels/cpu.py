"""The CPU that numba compiles for, which is this one unless `NUMBA_CPU_NAME` names another."""

from numba.core.registry import cpu_target
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

ARM_DOT_PRODUCT = "ASIMDDP"

PLATFORM, CPU_NAME, _LLVM_FEATURES = cpu_target.target_context.codegen().magic_tuple()
CPU_FEATURES = frozenset(_LLVM_FEATURES.split(","))
# On Arm, LLVM lists few of a CPU's features, and numpy knows of the one that matters.
if __cpu_features__.get(ARM_DOT_PRODUCT):
    CPU_FEATURES |= {ARM_DOT_PRODUCT}
