"""Finds the best combination of values that breaks no constraint."""

from collections.abc import Mapping
from typing import TypeAlias

from decidedly.errors import InputError
from decidedly.tasks.choose.menu import Menu

# For each field, a score for each of its values. A combination's score is their sum.
Scores: TypeAlias = Mapping[str, Mapping[str, float]]

_TIME_LIMIT_S = 10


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
    """An exact integer program, with a 0-or-1 variable for each value of a constrained field."""
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import dok_array

    fields = sorted({field for rule in menu.constraints for field in rule.when | rule.then})
    pairs = [(field, name) for field in fields for name in scores[field]]
    column = {pair: number for number, pair in enumerate(pairs)}
    demands = [(rule.when, *demand) for rule in menu.constraints for demand in rule.then.items()]

    one_each = dok_array((len(fields), len(pairs)))
    for field, name in pairs:
        one_each[fields.index(field), column[field, name]] = 1
    # Conditions met, less the demand if it is met, must stay below the number of conditions.
    implications = dok_array((len(demands), len(pairs)))
    for row, (conditions, demanded, allowed) in enumerate(demands):
        for field, names in conditions.items():
            for name in set(names):
                implications[row, column[field, name]] += 1
        for name in set(allowed):
            implications[row, column[demanded, name]] -= 1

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
    if not result.success:
        raise InputError("No combination of values was found that meets the menu's constraints.")
    return dict(pair for pair, chosen in zip(pairs, result.x, strict=True) if chosen > 0.5)
