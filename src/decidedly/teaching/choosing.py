"""Which of several blends to keep, and whether it is safe to put it in the plain answer's place."""

import math
from collections.abc import Sequence

from decidedly.teaching.blends import Blend
from decidedly.teaching.heads import Evidence, Matrix

# In Brier's score, where 0.02 is worth about one or two points of accuracy.
_AS_GOOD, _AS_GOOD_SHARE = 0.02, 0.15
# What evidence must gain to be worth its time, in multiples of that. The rest is next to free.
_PRICES: dict[Evidence, float] = {"large embedding": 0.25, "hidden state": 1, "probabilities": 1.25}
# A loss of accuracy this large must be unlikely: one in four, or to be cautious one in ten.
_HARMLESS, _Z, _CAUTIOUS_Z = 0.02, 0.67, 1.28


def cheapest_good(blends: Sequence[Blend]) -> Blend:
    """The cheapest that is about as good as the best. All are on the same examples."""
    slack = _slack(min(map(_loss, blends)))
    return min(blends, key=lambda it: _loss(it) + slack * _cost(it))


def is_promising(rival: Blend, holder: Blend) -> bool:
    """Whether it is ahead of one that has seen all the examples, if only by chance."""
    return bool(holder.losses[: rival.size].mean() - _loss(rival) > _slack(_loss(rival)))


def is_winning(rival: Blend, holder: Blend) -> bool:
    """Whether a blend that has seen only some examples clearly beats one that has seen all."""
    gains = holder.losses[: rival.size] - rival.losses
    return is_promising(rival, holder) and bool(gains.mean() > gains.std() / math.sqrt(len(gains)))


def is_no_worse(blend: Blend, plain: Matrix, *, cautious: bool = False) -> bool:
    """On the first examples, as many as have plain answers. Too few labels show nothing."""
    examples, taught = blend.examples, blend.held_out[: len(plain)]
    side = examples.rare_side
    if side is not None and examples.f1(taught, side) < examples.f1(plain, side):
        return False
    lead, error = _lead(blend, plain)
    return lead - (_CAUTIOUS_Z if cautious else _Z) * error >= -_HARMLESS * len(plain)


def is_clearly_worse(blend: Blend, plain: Matrix) -> bool:
    lead, error = _lead(blend, plain)
    return lead < -2 * error


def _lead(blend: Blend, plain: Matrix) -> tuple[int, float]:
    """How many more it gets right, and the standard error of that, padded for small counts."""
    now, before = map(blend.examples.right, (blend.held_out[: len(plain)], plain))
    return int(now.sum() - before.sum()), math.sqrt((now != before).sum() + 4)


def _loss(blend: Blend) -> float:
    return float(blend.losses.mean())


def _slack(loss: float) -> float:
    return min(_AS_GOOD, _AS_GOOD_SHARE * loss + 0.005)


def _cost(blend: Blend) -> float:
    return sum(_PRICES.get(kind, 0) for kind in blend.evidence)
