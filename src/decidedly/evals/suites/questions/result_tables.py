"""Lays out the figures of a record of questions as tables."""

from collections.abc import Sequence

from decidedly.evals.arms import Arm, ResultTable, figures_table
from decidedly.evals.statistics import coverage_curve

MAX_TABULATED_CLASSES = 12  # a wider confusion matrix does not fit a page

_TERMS_CAPTION = (
    "Majority is always giving the commonest label. Precision, recall and F1 are of yes, or the "
    "mean over classes. Distance is in levels. ECE is the calibration error."
)
_AUTOMATED_CAPTION = (
    "The rows from a probability up that are shown, with 90% confidence, to be right that often. "
    "Few rows can show little: it takes 22 for 90%, 45 for 95% and 230 for 99%."
)
_COVERAGES = (0.25, 0.5, 0.75, 1.0)


def question_tables(arms: Sequence[Arm]) -> list[ResultTable]:
    """Return the figures as two tables, so that each fits a terminal."""
    whole = figures_table(arms, "question")
    several_models = len({arm.model for arm in arms}) > 1
    names = ["model", "question"] if several_models else ["question"]
    figures = [column for column in whole.header if column not in ("model", "question")]
    automated = [column for column in figures if column.startswith("automated")]
    others = [column for column in figures if column not in automated]
    return [
        _select_columns(whole, names + others, _TERMS_CAPTION),
        _select_columns(whole, names + automated, _AUTOMATED_CAPTION),
    ]


def _select_columns(table: ResultTable, columns: Sequence[str], caption: str) -> ResultTable:
    places = [place for place, column in enumerate(table.header) if column in columns]
    header = [table.header[place] for place in places]
    return ResultTable(header, [[row[place] for place in places] for row in table.rows], caption)


def tag_table(arm: Arm) -> ResultTable:
    """Return the figures of each tag of an arm whose answers are tags."""
    columns = next(iter(arm.figures_by_tag.values()))
    rows = [[tag, *figures.values()] for tag, figures in arm.figures_by_tag.items()]
    caption = (
        f"Each tag of {arm.label}. The question's own accuracy counts the rows with every tag "
        "right, and its precision, recall and F1 are over all tags together."
    )
    return ResultTable(["tag", *columns], rows, caption)


def coverage_table(arms: Sequence[Arm]) -> ResultTable:
    """Return each arm's accuracy on the surest quarter of its answers, on half, and so on."""
    rows = []
    for arm in arms:
        if not arm.forecasts:
            continue
        curve = coverage_curve(arm.forecasts)
        row = [arm.label]
        for coverage in _COVERAGES:
            point = next(point for point in curve if point.answers >= coverage * len(arm.forecasts))
            row.append(f"{point.accuracy:.0%} of {point.answers}")
        rows.append(row)
    header = ["run", *(f"surest {coverage:.0%}" for coverage in _COVERAGES)]
    return ResultTable(header, rows, "Accuracy against coverage.")


def confusion_table(arm: Arm) -> ResultTable:
    """Return an arm's confusion matrix or, if it has too many classes, its commonest confusions."""
    if len(arm.classes) > MAX_TABULATED_CLASSES:
        return _commonest_confusions(arm)
    rows = [
        [label, *(str(arm.confusions.get((label, given), 0)) for given in arm.classes)]
        for label in arm.classes
    ]
    caption = f"Confusion matrix of {arm.label}: a row for each label, a column for each answer."
    return ResultTable(["label", *arm.classes], rows, caption, "matrix")


def _commonest_confusions(arm: Arm) -> ResultTable:
    confused = sorted((label, given) for label, given in arm.confusions if label != given)
    confused.sort(key=lambda pair: arm.confusions[pair], reverse=True)
    rows = [
        [label, given, str(arm.confusions[label, given])]
        for label, given in confused[:MAX_TABULATED_CLASSES]
    ]
    caption = f"The commonest confusions of {arm.label}."
    return ResultTable(["label", "answer", "rows"], rows, caption, "names")
