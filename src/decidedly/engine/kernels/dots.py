"""Each CPU's quickest way to add four products of bytes to every 32-bit lane of a vector.

All give the same sums, as long as no pair of weights can saturate `pmaddubsw`: see `int8.py`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from llvmlite import binding, ir

from decidedly.engine.kernels.compiling import call_llvm
from decidedly.engine.kernels.cpu import ARM_DOT_PRODUCT, CPU_FEATURES


class DotInstruction(NamedTuple):
    """One way to multiply bytes and add them up, and the tile size that suits it."""

    emit: Callable[..., Any]  # (builder, sums, inputs, weights) -> sums; all are 32-bit vectors
    lanes: int
    zero_point: int  # what is added to the inputs, where the instruction wants them unsigned
    tile: tuple[int, int]  # as many tokens and outputs as the registers hold sums for


def _vnni(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Emit x86's single instruction for it."""
    # LLVM 22 wants bytes here and earlier ones want words, but it upgrades the older form.
    name = f"x86.avx512.vpdpbusd.{32 * sums.type.count}"
    return call_llvm(builder, name, sums.type, sums, inputs, weights)


def _in_pairs(
    pmaddubsw: str, pmaddwd: str, builder: Any, sums: Any, inputs: Any, weights: Any
) -> Any:
    """Emit older x86's two steps: pairs of products into 16 bits, and pairs of those into 32."""
    bytes_type = ir.VectorType(ir.IntType(8), 4 * sums.type.count)
    pairs_type = ir.VectorType(ir.IntType(16), 2 * sums.type.count)
    factors = builder.bitcast(inputs, bytes_type), builder.bitcast(weights, bytes_type)
    pairs = call_llvm(builder, pmaddubsw, pairs_type, *factors)
    return builder.add(sums, call_llvm(builder, pmaddwd, sums.type, pairs, pairs_type(1)))


def _sdot(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Emit Arm's single instruction for it."""
    # In assembly, since LLVM refuses its own form on an Arm CPU whose name it does not know.
    binding.initialize_native_asmparser()
    code = ".arch_extension dotprod\nsdot $0.4s, $2.16b, $3.16b"
    function_type = ir.FunctionType(sums.type, [sums.type] * 3)
    return builder.asm(function_type, code, "=w,0,w,w", [sums, inputs, weights], side_effect=False)


def _by_shifting(builder: Any, sums: Any, inputs: Any, weights: Any) -> Any:
    """Emit code for any CPU: each byte is widened by shifts, and multiplied in 32 bits."""
    for shift in (0, 8, 16, 24):
        left, right = (
            builder.ashr(builder.shl(words, sums.type(shift)), sums.type(24))
            for words in (inputs, weights)
        )
        sums = builder.add(sums, builder.mul(left, right))
    return sums


_AVX512 = partial(_in_pairs, "x86.avx512.pmaddubs.w.512", "x86.avx512.pmaddw.d.512")
_AVX2 = partial(_in_pairs, "x86.avx2.pmadd.ub.sw", "x86.avx2.pmadd.wd")
_SSSE3 = partial(_in_pairs, "x86.ssse3.pmadd.ub.sw.128", "x86.sse2.pmadd.wd")
_BEST_FIRST = {
    "+avx512vnni": DotInstruction(_vnni, lanes=16, zero_point=128, tile=(8, 32)),
    "+avxvnni": DotInstruction(_vnni, lanes=8, zero_point=128, tile=(6, 16)),
    "+avx512bw": DotInstruction(_AVX512, lanes=16, zero_point=128, tile=(8, 32)),
    "+avx2": DotInstruction(_AVX2, lanes=8, zero_point=128, tile=(4, 16)),
    "+ssse3": DotInstruction(_SSSE3, lanes=4, zero_point=128, tile=(2, 16)),
    ARM_DOT_PRODUCT: DotInstruction(_sdot, lanes=4, zero_point=0, tile=(4, 16)),
}
_ANY_CPU = DotInstruction(_by_shifting, lanes=4, zero_point=0, tile=(2, 16))

DOT = next((dot for feature, dot in _BEST_FIRST.items() if feature in CPU_FEATURES), _ANY_CPU)
