"""A section's charts, as SVG to place in a page."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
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
    "grid.color": "#e8e6e1",
}
_INCHES = (4.4, 3.2)  # legible on a phone, and two to a row on a desk
_MATRIX_INCHES = 8.0
_SHARE_RANGE = (-0.02, 1.02)  # with room for a marker at either end
_BINS = 5
_MARKS_ON_A_CURVE = 12
_DRAWN_CLASSES = range(MAX_TABULATED_CLASSES + 1, 121)  # fewer make a table, and more a blur
_MARKERS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼"}


class Key(NamedTuple):
    """An entry of a legend."""

    colour: str
    sign: str
    label: str


class Chart(NamedTuple):
    """Its words are the page's to set, since the page can wrap them and a picture cannot."""

    title: str
    reading: str
    svg: str
    legend: list[Key]
    wide: bool = False


def charts(section: Section) -> list[Chart]:
    drawn = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws them
        if sum(bool(arm.input_tokens) for arm in section.arms) > 1:
            drawn.append(_quality_against_cost(section))
        if any(arm.forecasts for arm in section.arms):
            drawn.append(_calibration(section.arms))
        if classified := [arm for arm in section.arms if arm.classes and arm.forecasts]:
            drawn.append(_coverage(section.arms))
            drawn += [_confusions(arm) for arm in classified if len(arm.classes) in _DRAWN_CLASSES]
    return drawn


def _quality_against_cost(section: Section) -> Chart:
    axes = _axes()
    graded = any(arm.grade for arm in section.arms)

    def drawn(arm: Arm) -> bool:
        return bool(arm.input_tokens and (arm.grade if graded else arm.score.total))

    for number, arm in enumerate(section.arms):
        if arm.input_tokens and drawn(arm):
            y, reach = arm.grade or (arm.score.rate, _reach(arm.score))
            axes.errorbar(arm.input_tokens, y, yerr=reach, **_look(number))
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
    legend = _legend(section.arms, drawn)
    reading = "Higher is better, and further left is cheaper. The bars are 95% intervals."
    return Chart("Quality against cost", reading, _svg(axes), legend)


def _calibration(arms: Sequence[Arm]) -> Chart:
    axes = _axes()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="dashed", linewidth=1)
    for number, arm in enumerate(arms):
        bins = defaultdict(list)
        for probability, true in sorted(arm.forecasts):
            bins[min(int(probability * _BINS), _BINS - 1)].append((probability, true))
        if bins:
            stated = [fmean(p for p, _ in each) for each in bins.values()]
            shares = [Share.of(true for _, true in each) for each in bins.values()]
            reach = [[_reach(share)[side][0] for share in shares] for side in (0, 1)]
            look = _look(number, linestyle="solid")
            axes.errorbar(stated, [share.rate for share in shares], yerr=reach, **look)
    axes.set(
        xlim=_SHARE_RANGE,
        ylim=_SHARE_RANGE,
        xlabel="stated probability",
        ylabel="share that was true",
    )
    reading = (
        "Honest probabilities lie on the diagonal: of what is given 0.8, four in five are true."
    )
    return Chart("Calibration", reading, _svg(axes), _legend(arms, lambda arm: arm.forecasts))


def _coverage(arms: Sequence[Arm]) -> Chart:
    axes = _axes()
    for number, arm in enumerate(arms):
        curve = coverage_curve(arm.forecasts)
        shares = [point.size / arm.score.total for point in curve]
        accuracies = [point.accuracy for point in curve]
        marker, every = _look(number)["marker"], 1 + len(curve) // _MARKS_ON_A_CURVE
        axes.plot(shares, accuracies, f"C{number}-", marker=marker, markersize=4, markevery=every)
    axes.set(xlim=_SHARE_RANGE, ylim=_SHARE_RANGE, xlabel="share of rows", ylabel="accuracy")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    reading = "How often the answers are right if only the surest are kept, and the rest handed on."
    legend = _legend(arms, lambda arm: arm.forecasts)
    return Chart("Accuracy against coverage", reading, _svg(axes), legend)


def _confusions(arm: Arm) -> Chart:
    axes = Figure(figsize=(_MATRIX_INCHES, _MATRIX_INCHES)).add_axes((0, 0, 1, 1))
    places = {name: place for place, name in enumerate(arm.classes)}
    largest = max(arm.confusions.values())
    axes.scatter(
        [places[given] for _, given in arm.confusions],
        [places[label] for label, _ in arm.confusions],
        [count / largest * (400 / len(places)) ** 2 for count in arm.confusions.values()],
        ["C0" if label == given else "C3" for label, given in arm.confusions],
        marker="s",
    )
    names, size = [printable(name) for name in places], min(9, 420 / len(places))
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=size)
    axes.set_yticks(range(len(names)), names, fontsize=size)
    axes.set(xlabel="answer", ylabel="label", xlim=(-1, len(names)), ylim=(len(names), -1))
    reading = "A square's area is its count of rows. Blue ones are right, and red ones are misses."
    return Chart(f"Confusion matrix of {arm.label}", reading, _svg(axes), [], wide=True)


def _axes() -> Axes:
    return Figure(figsize=_INCHES, layout="constrained").add_subplot()


def _look(number: int, **changes: str) -> dict[str, Any]:
    """An arm has one colour and shape in every chart of its section."""
    marker = list(_MARKERS)[(number + number // 10) % len(_MARKERS)]
    return {
        "color": f"C{number}",
        "marker": marker,
        "linestyle": "none",
        "elinewidth": 1,
        **changes,
    }


def _legend(arms: Sequence[Arm], drawn: Callable[[Arm], object]) -> list[Key]:
    looks = ((_look(number), arm) for number, arm in enumerate(arms) if drawn(arm))
    return [Key(to_hex(it["color"]), _MARKERS[it["marker"]], arm.label) for it, arm in looks]


def _reach(share: Share) -> list[list[float]]:
    low, high = share.interval
    return [[max(0.0, share.rate - low)], [max(0.0, high - share.rate)]]


def _svg(axes: Axes) -> str:
    figure, file = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    figure.savefig(
        file,
        format="svg",
        bbox_inches="tight",
        metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    )
    text = file.getvalue()
    return text[text.index("<svg") :]
