"""A section's charts, as SVG to place in a page."""

import io
import warnings
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, LogLocator, PercentFormatter

from decidedly.evals.arms import Arm
from decidedly.evals.printable import printable
from decidedly.evals.report.sections import Section
from decidedly.evals.statistics import Share, coverage_curve
from decidedly.evals.suites.questions.model_scores import MAX_TABULATED_CLASSES
from decidedly.tasks.compose.grading import RUBRIC

_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text, in the browser's font
    "svg.hashsalt": "decidedly",  # the same records give the same file
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "grid.color": "#e8e6e1",
}
_WIDTH_INCHES = 9.0
_LABEL_CHARS = 44
_SHARE_RANGE = (-0.02, 1.02)  # with room for a marker at either end
_BINS = 5
_DRAWN_CLASSES = range(MAX_TABULATED_CLASSES + 1, 121)  # fewer make a table, and more a blur
_MARKERS = "osD^v"


def charts(section: Section) -> list[str]:
    drawn = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws them
        if any(arm.score.total for arm in section.arms):
            drawn.append(_scores(section))
        if any(arm.input_tokens for arm in section.arms):
            drawn.append(_quality_against_cost(section))
        if any(arm.forecasts for arm in section.arms):
            drawn.append(_calibration(section.arms))
        if classified := [arm for arm in section.arms if arm.classes and arm.forecasts]:
            drawn.append(_coverage(section.arms))
            drawn += [_confusions(arm) for arm in classified if len(arm.classes) in _DRAWN_CLASSES]
    return drawn


def _scores(section: Section) -> str:
    arms = section.arms
    axes = _axes(f"{section.suite.measure.capitalize()}, with 95% intervals", 1 + 0.26 * len(arms))
    for number, arm in enumerate(arms):
        if arm.score.total:
            axes.errorbar(arm.score.rate, number, xerr=_reach(arm.score), **_look(number))
    if section.suite.chance:
        axes.axvline(section.suite.chance, color="grey", linestyle="dashed", linewidth=1)
    axes.set_yticks(range(len(arms)), [_label(arm) for arm in arms])
    axes.set(xlim=_SHARE_RANGE, ylim=(len(arms) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return _svg(axes)


def _quality_against_cost(section: Section) -> str:
    axes = _axes("Quality against cost", _height_with_legend(section.arms))
    graded = any(arm.grade for arm in section.arms)
    for number, arm in enumerate(section.arms):
        if arm.input_tokens:
            y, reach = (arm.grade or (0, 0)) if graded else (arm.score.rate, _reach(arm.score))
            axes.errorbar(arm.input_tokens, y, yerr=reach, label=_label(arm), **_look(number))
    costs = [arm.input_tokens for arm in section.arms if arm.input_tokens]
    axes.set(xscale="log", xlim=(min(costs) / 4, max(costs) * 4))
    axes.set_xlabel("input tokens a case (modelled for a decider)")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.minorticks_off()
    if graded:
        axes.set(ylabel="grade", ylim=(-0.1, len(RUBRIC) - 0.9))
    else:
        axes.set(ylabel=section.suite.measure, ylim=_SHARE_RANGE)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return _svg(axes)


def _calibration(arms: Sequence[Arm]) -> str:
    axes = _axes("Calibration: honest probabilities lie on the diagonal", _height_with_legend(arms))
    axes.plot([0, 1], [0, 1], color="grey", linestyle="dashed", linewidth=1)
    for number, arm in enumerate(arms):
        bins = defaultdict(list)
        for probability, true in sorted(arm.forecasts):
            bins[min(int(probability * _BINS), _BINS - 1)].append((probability, true))
        if bins:
            stated = [fmean(p for p, _ in each) for each in bins.values()]
            shares = [Share.of(true for _, true in each) for each in bins.values()]
            reach = [[_reach(share)[side][0] for share in shares] for side in (0, 1)]
            look = _look(number, linestyle="solid", label=_label(arm))
            axes.errorbar(stated, [share.rate for share in shares], yerr=reach, **look)
    axes.set(
        xlim=_SHARE_RANGE,
        ylim=_SHARE_RANGE,
        xlabel="stated probability",
        ylabel="share that was true",
    )
    return _svg(axes)


def _coverage(arms: Sequence[Arm]) -> str:
    axes = _axes("Accuracy against coverage: the surest answers first", _height_with_legend(arms))
    for number, arm in enumerate(arms):
        curve = coverage_curve(arm.forecasts)
        shares = [point.size / arm.score.total for point in curve]
        accuracies = [point.accuracy for point in curve]
        axes.plot(shares, accuracies, f"C{number}.-", markersize=3, label=_label(arm))
    axes.set(xlim=_SHARE_RANGE, ylim=_SHARE_RANGE, xlabel="share of rows", ylabel="accuracy")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return _svg(axes)


def _confusions(arm: Arm) -> str:
    axes = _axes(f"Confusion matrix of {_label(arm)}", _WIDTH_INCHES)
    places = {name: place for place, name in enumerate(arm.classes)}
    largest = max(arm.confusions.values())
    axes.scatter(
        [places[given] for _, given in arm.confusions],
        [places[label] for label, _ in arm.confusions],
        [count / largest * (400 / len(places)) ** 2 for count in arm.confusions.values()],
        ["C0" if label == given else "C3" for label, given in arm.confusions],
        marker="s",
    )
    names, size = [printable(name)[:_LABEL_CHARS] for name in places], min(9, 420 / len(places))
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(xlabel="answer", ylabel="label", xlim=(-1, len(names)), ylim=(len(names), -1))
    return _svg(axes)


def _axes(title: str, height_inches: float) -> Axes:
    figure = Figure(figsize=(_WIDTH_INCHES, height_inches), layout="constrained")
    return figure.add_subplot(title=title)


def _height_with_legend(arms: Sequence[Arm]) -> float:
    return max(3.4, 0.6 + 0.2 * len(arms))


def _look(number: int, **changes: str) -> dict[str, Any]:
    """An arm has one colour and shape in every chart of its section."""
    marker = _MARKERS[(number + number // 10) % len(_MARKERS)]
    return {
        "color": f"C{number}",
        "marker": marker,
        "linestyle": "none",
        "elinewidth": 1,
        **changes,
    }


def _label(arm: Arm) -> str:
    label = printable(" ".join(arm.label.split())).lstrip("_")  # a legend hides such a label
    return label if len(label) <= _LABEL_CHARS else f"…{label[-_LABEL_CHARS:]}"


def _reach(share: Share) -> list[list[float]]:
    low, high = share.interval
    return [[max(0.0, share.rate - low)], [max(0.0, high - share.rate)]]


def _svg(axes: Axes) -> str:
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    figure, file = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    figure.savefig(
        file, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    text = file.getvalue()
    return text[text.index("<svg") :]
