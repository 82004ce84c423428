"""Finds the best combination of values that breaks no constraint."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from decidedly.errors import InputError
from decidedly.tasks.choose.menu import Menu

# For each field, a score for each of its values. A combination's score is their sum.
Scores: TypeAlias = Mapping[str, Mapping[str, float]]

_TIME_LIMIT_S = 10
_OUT_OF_TIME = 1  # a status of the solver


def best_combination(menu: Menu, scores: Scores) -> dict[str, str]:
    favourites = {field: max(each, key=each.__getitem__) for field, each in scores.items()}
    if all(rule.allows(favourites) for rule in menu.constraints):
        return favourites
    return favourites | _solve(menu, scores)


def check_satisfiable(menu: Menu) -> None:
    best_combination(
        menu, {field: dict.fromkeys(it.options, 0) for field, it in menu.fields.items()}
    )


def _solve(menu: Menu, scores: Scores) -> dict[str, str]:
    """An exact integer program, with a 0-or-1 variable for each value that could win."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import dok_array

    fields = sorted({field for rule in menu.constraints for field in rule.when | rule.then})
    pairs = _contenders(menu, {field: scores[field] for field in fields})
    column = {pair: number for number, pair in enumerate(pairs)}
    demands = [(rule.when, *demand) for rule in menu.constraints for demand in rule.then.items()]

    one_each = dok_array((len(fields), len(pairs)))
    for field, name in pairs:
        one_each[fields.index(field), column[field, name]] = 1
    # Conditions met, less the demand if it is met, must stay below the number of conditions.
    implications = dok_array((len(demands), len(pairs)))
    for row, (conditions, demanded, allowed) in enumerate(demands):
        sides = [*((*condition, 1) for condition in conditions.items()), (demanded, allowed, -1)]
        for field, names, sign in sides:
            for pair in column.keys() & {(field, name) for name in names}:
                implications[row, column[pair]] += sign

    result = milp(
        [-scores[field][name] for field, name in pairs],
        integrality=1,
        bounds=(0, 1),
        constraints=[
            LinearConstraint(one_each, 1, 1),
            LinearConstraint(implications, ub=[len(conditions) - 1 for conditions, *_ in demands]),
        ],
        options={"mip_rel_gap": 0, "time_limit": _TIME_LIMIT_S},
    )
    if result.status == _OUT_OF_TIME:
        raise InputError(f"The menu's constraints were not solved in {_TIME_LIMIT_S} s; use fewer.")
    if not result.success:
        raise InputError("No combination of values meets the menu's constraints.")
    return dict(pair for pair, chosen in zip(pairs, result.x, strict=True) if chosen > 0.5)


def _contenders(menu: Menu, scores: Scores) -> list[tuple[str, str]]:
    """Of a field's values that the constraints cannot tell apart, only the best can be chosen."""
    mentions = defaultdict(list)
    sides = (side for rule in menu.constraints for side in (rule.when, rule.then))
    for number, side in enumerate(sides):
        for field, names in side.items():
            for name in names:
                mentions[field, name].append(number)
    best: dict[tuple[object, ...], tuple[str, str]] = {}
    for field, each in scores.items():
        for name in sorted(each, key=each.__getitem__, reverse=True):
            best.setdefault((field, *mentions.get((field, name), ())), (field, name))
    return list(best.values())
