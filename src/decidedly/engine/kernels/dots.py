"""Each CPU's quickest way to add four byte products to every 32-bit lane of a vector.

All give the same sums, as long as no pair of weights can saturate `pmaddubsw`: see `int8.py`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from llvmlite import binding, ir
from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

from decidedly.engine.kernels.compiling import CPU_FEATURES, call_llvm


class Dot(NamedTuple):
    emit: Callable[..., Any]  # (builder, sums, inputs, weights) -> sums; all are 32-bit vectors
    lanes: int
    zero_point: int  # what is added to the inputs, where the instruction wants them unsigned
    tile: tuple[int, int]  # as many tokens and outputs as the registers hold sums for


def _narrowed(builder: Any, vector: Any, bits: int) -> Any:
    return builder.bitcast(vector, ir.VectorType(ir.IntType(bits), vector.type.count * 32 // bits))


def _vnni(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    # LLVM 22 wants bytes here and earlier ones want words, but it upgrades the older form.
    name = f"x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call_llvm(builder, name, sums.type, sums, inputs, weights)


def _in_pairs(first: str, second: str, builder: Any, sums: Any, *factors: Any) -> Any:
    halves = ir.VectorType(ir.IntType(16), 2 * sums.type.count)
    pairs = call_llvm(builder, first, halves, *(_narrowed(builder, it, 8) for it in factors))
    return builder.add(sums, call_llvm(builder, second, sums.type, pairs, halves(1)))


def _sdot(builder: Any, sums: Any, *factors: Any) -> Any:
    # In assembly, since LLVM refuses its own form on an Arm CPU whose name it does not know.
    binding.initialize_native_asmparser()
    code = ".arch_extension dotprod\nsdot $0.4s, $2.16b, $3.16b"
    kind = ir.FunctionType(sums.type, [sums.type] * 3)
    return builder.asm(kind, code, "=w,0,w,w", [sums, *factors], side_effect=False)


def _plainly(builder: Any, sums: Any, *factors: Any) -> Any:
    for shift in (0, 8, 16, 24):
        left, right = (
            builder.ashr(builder.shl(it, sums.type(shift)), sums.type(24)) for it in factors
        )
        sums = builder.add(sums, builder.mul(left, right))
    return sums


_AVX512 = partial(_in_pairs, "x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512")
_AVX2 = partial(_in_pairs, "x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd")
_SSSE3 = partial(_in_pairs, "x86.ssse3.pmadd.ub.sw.128", "x86.sse2.pmadd.wd")
_BEST_FIRST = {
    "+avx512vnni": Dot(_vnni, 16, 128, (8, 32)),
    "+avxvnni": Dot(_vnni, 8, 128, (6, 16)),
    "+avx512bw": Dot(_AVX512, 16, 128, (8, 32)),
    "+avx2": Dot(_AVX2, 8, 128, (4, 16)),
    "+ssse3": Dot(_SSSE3, 4, 128, (2, 16)),
    "ASIMDDP": Dot(_sdot, 4, 0, (4, 16)),
}
# On Arm, LLVM lists few of a CPU's features, and numpy has the one that matters.
_FEATURES = CPU_FEATURES | {name for name, present in __cpu_features__.items() if present}
DOT = next(
    (dot for feature, dot in _BEST_FIRST.items() if feature in _FEATURES),
    Dot(_plainly, 4, 0, (2, 16)),
)
