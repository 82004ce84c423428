"""Finds the best combination of a menu's values that breaks none of its constraints."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from decidedly.errors import InputError
from decidedly.tasks.choose.menu import Menu

if TYPE_CHECKING:
    from scipy.optimize import LinearConstraint

# For each field, a score for each of its values. A combination's score is the sum of its values'.
Scores: TypeAlias = Mapping[str, Mapping[str, float]]
# For a field and the name of one of its values, the number of the variable that stands for them.
Variables: TypeAlias = Mapping[tuple[str, str], int]

_TIME_LIMIT_S = 10
_STATUS_OUT_OF_TIME = 1  # as scipy's `milp` reports it


def best_combination(menu: Menu, scores: Scores) -> dict[str, str]:
    """Return the name of a value for each field, with the highest total score that is allowed."""
    favourites = {field: max(by_name, key=by_name.__getitem__) for field, by_name in scores.items()}
    if all(constraint.allows(favourites) for constraint in menu.constraints):
        return favourites
    return favourites | _solve(menu, scores)


def check_satisfiable(menu: Menu) -> None:
    """Raise InputError if no combination of values meets the menu's constraints."""
    equal_scores = {name: dict.fromkeys(field.options, 0) for name, field in menu.fields.items()}
    best_combination(menu, equal_scores)


def _solve(menu: Menu, scores: Scores) -> dict[str, str]:
    """Return the best allowed values of the fields that constraints speak of.

    This is an exact integer program. Each value that could win has a variable, which is 1 if the
    value is chosen and 0 if it is not.
    """
    from scipy.optimize import milp

    fields = sorted(
        {field for constraint in menu.constraints for field in constraint.when | constraint.then}
    )
    contenders = _contenders(menu, {field: scores[field] for field in fields})
    variables = {contender: number for number, contender in enumerate(contenders)}
    result = milp(
        [-scores[field][name] for field, name in contenders],  # the solver minimises
        integrality=1,
        bounds=(0, 1),
        constraints=[_one_value_each(fields, variables), _implications(menu, variables)],
        options={"mip_rel_gap": 0, "time_limit": _TIME_LIMIT_S},
    )
    if result.status == _STATUS_OUT_OF_TIME:
        raise InputError(f"The menu's constraints were not solved in {_TIME_LIMIT_S} s; use fewer.")
    if not result.success:
        raise InputError("No combination of values meets the menu's constraints.")
    return {field: name for (field, name), number in variables.items() if round(result.x[number])}


def _one_value_each(fields: list[str], variables: Variables) -> "LinearConstraint":
    """Require the variables of each field to add up to 1."""
    from scipy.optimize import LinearConstraint
    from scipy.sparse import dok_array

    matrix = dok_array((len(fields), len(variables)))
    for (field, _), number in variables.items():
        matrix[fields.index(field), number] = 1
    return LinearConstraint(matrix, lb=1, ub=1)


def _implications(menu: Menu, variables: Variables) -> "LinearConstraint":
    """Require each field under a `then` to have an allowed value whenever its conditions are met.

    A row counts the conditions that are met, less 1 if the field has an allowed value. That count
    equals the number of conditions only if the constraint is broken, so it must stay below it.
    """
    from scipy.optimize import LinearConstraint
    from scipy.sparse import dok_array

    def numbers_of(field: str, names: tuple[str, ...]) -> set[int]:
        return {variables[field, name] for name in names if (field, name) in variables}

    implications = [
        (constraint.when, field, allowed)
        for constraint in menu.constraints
        for field, allowed in constraint.then.items()
    ]
    matrix = dok_array((len(implications), len(variables)))
    for row, (conditions, field, allowed) in enumerate(implications):
        for condition_field, names in conditions.items():
            for number in numbers_of(condition_field, names):
                matrix[row, number] += 1
        for number in numbers_of(field, allowed):
            matrix[row, number] -= 1
    return LinearConstraint(matrix, ub=[len(conditions) - 1 for conditions, _, _ in implications])


def _contenders(menu: Menu, scores: Scores) -> list[tuple[str, str]]:
    """Return each field with each of its values that could be in the best combination.

    The constraints cannot tell apart two values that exactly the same clauses mention, so only the
    better of them could win. That keeps the program small when a field has thousands of values.
    """
    clauses = [
        clause for constraint in menu.constraints for clause in (constraint.when, constraint.then)
    ]
    clauses_mentioning: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, clause in enumerate(clauses):
        for field, names in clause.items():
            for name in names:
                clauses_mentioning[field, name].append(number)

    contenders = []
    for field, by_name in scores.items():
        seen = set()
        for name in sorted(by_name, key=by_name.__getitem__, reverse=True):
            mentions = tuple(clauses_mentioning.get((field, name), ()))
            if mentions not in seen:
                seen.add(mentions)
                contenders.append((field, name))
    return contenders
