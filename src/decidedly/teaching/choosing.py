"""Which of several blends to keep, and whether it is safe to put it in the plain answer's place."""

import math
from collections.abc import Sequence

from decidedly.teaching.blends import Blend
from decidedly.teaching.heads import Matrix

# In Brier's score, where 0.02 is worth about one or two points of accuracy.
_AS_GOOD, _AS_GOOD_SHARE = 0.02, 0.15
# A loss of accuracy this large must be unlikely: one in four, or on a sample, which can still be
# enlarged, one in ten.
_HARMLESS, _Z_OF_ALL, _Z_OF_SAMPLE = 0.02, 0.67, 1.28


def cheapest_good(blends: Sequence[Blend]) -> Blend:
    """The cheapest that is about as good as the best. All are on the same examples."""
    best = min(map(_loss, blends))
    good = [it for it in blends if _loss(it) - best <= _slack(best)]
    return min(good, key=lambda it: (_cost(it), _loss(it)))


def is_winning(rival: Blend, holder: Blend) -> bool:
    """Whether a blend that has seen only some examples clearly beats one that has seen all."""
    gains = holder.losses[: rival.size] - rival.losses
    return bool(gains.mean() > max(_slack(_loss(rival)), gains.std() / math.sqrt(len(gains))))


def is_no_worse(blend: Blend, plain: Matrix) -> bool:
    """On the first examples, as many as have plain answers. Too few labels show nothing."""
    examples, taught = blend.examples, blend.held_out[: len(plain)]
    side = examples.rare_side
    if side is not None and examples.f1(taught, side) < examples.f1(plain, side):
        return False
    lead, error = _lead(blend, plain)
    z = _Z_OF_ALL if len(plain) == len(examples) else _Z_OF_SAMPLE
    return lead - z * error >= -_HARMLESS * len(plain)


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


def _cost(blend: Blend) -> int:
    """Embeddings and wording are next to free. A hidden state takes two thirds of a pass."""
    return 2 * ("hidden state" in blend.evidence) + 3 * ("probabilities" in blend.evidence)
