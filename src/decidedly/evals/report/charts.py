"""Draws a section's charts, as SVG to place in a page."""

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
from decidedly.evals.suites.answers.rubric import TOP_GRADE
from decidedly.evals.suites.questions.result_tables import MAX_TABULATED_CLASSES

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
_CALIBRATION_BINS = 5
_MARKERS_ON_A_CURVE = 12
_DRAWN_CLASSES = range(MAX_TABULATED_CLASSES + 1, 121)  # fewer make a table, and more a blur
_MARKERS = {"o": "●", "s": "■", "D": "◆", "^": "▲", "v": "▼"}
_COLOURS = 10  # in matplotlib's cycle


class LegendEntry(NamedTuple):
    """The colour and the symbol that stand for a run in a chart."""

    colour: str
    symbol: str
    label: str


class SvgChart(NamedTuple):
    """A picture, with its words kept apart since a page can wrap them and a picture cannot."""

    title: str
    caption: str
    svg: str
    legend: list[LegendEntry]
    wide: bool = False


def draw_charts(section: Section) -> list[SvgChart]:
    """Return every chart that the runs of a section have the figures for."""
    arms = section.arms
    classifiers = [arm for arm in arms if arm.classes and arm.forecasts]
    charts = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws them
        if sum(1 for arm in arms if arm.input_tokens) > 1:
            charts.append(_quality_against_cost(section))
        if any(arm.forecasts for arm in arms):
            charts.append(_calibration(arms))
        if classifiers:
            charts.append(_coverage(arms))
        charts += [_confusions(arm) for arm in classifiers if len(arm.classes) in _DRAWN_CLASSES]
    return charts


def _quality_against_cost(section: Section) -> SvgChart:
    axes = _new_axes()
    by_grade = any(arm.grade for arm in section.arms)

    def is_drawn(arm: Arm) -> bool:
        return bool(arm.input_tokens and (arm.grade if by_grade else arm.score.total))

    for number, arm in enumerate(section.arms):
        if arm.input_tokens and is_drawn(arm):
            quality, error_bar = arm.grade or (arm.score.rate, _error_bars([arm.score]))
            axes.errorbar(arm.input_tokens, quality, yerr=error_bar, **_style_of(number))
    costs = [arm.input_tokens for arm in section.arms if arm.input_tokens]
    axes.set(xscale="log", xlim=(min(costs) / 4, max(costs) * 4))
    axes.set_xlabel("input tokens a case (modelled for a decider)")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.minorticks_off()
    if by_grade:
        axes.set(ylabel="grade", ylim=(-0.1, TOP_GRADE + 0.1))
    else:
        axes.set(ylabel=section.suite.score_name, ylim=_SHARE_RANGE)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    caption = "Higher is better, and further left is cheaper. The bars are 95% intervals."
    return SvgChart("Quality against cost", caption, _svg(axes), _legend(section.arms, is_drawn))


def _calibration(arms: Sequence[Arm]) -> SvgChart:
    axes = _new_axes()
    axes.plot([0, 1], [0, 1], color="grey", linestyle="dashed", linewidth=1)
    for number, arm in enumerate(arms):
        if not arm.forecasts:
            continue
        bins = defaultdict(list)
        for probability, was_true in sorted(arm.forecasts):
            place = min(int(probability * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
            bins[place].append((probability, was_true))
        stated = [fmean(probability for probability, _ in held) for held in bins.values()]
        shares = [Share.of(was_true for _, was_true in held) for held in bins.values()]
        style = _style_of(number)
        style["linestyle"] = "solid"
        axes.errorbar(stated, [share.rate for share in shares], yerr=_error_bars(shares), **style)
    axes.set(xlim=_SHARE_RANGE, xlabel="stated probability")
    axes.set(ylim=_SHARE_RANGE, ylabel="share that was true")
    caption = (
        "Honest probabilities lie on the diagonal: of what is given 0.8, four in five are true."
    )
    return SvgChart("Calibration", caption, _svg(axes), _legend(arms, _has_forecasts))


def _coverage(arms: Sequence[Arm]) -> SvgChart:
    axes = _new_axes()
    for number, arm in enumerate(arms):
        curve = coverage_curve(arm.forecasts)
        axes.plot(
            [point.answers / arm.score.total for point in curve],
            [point.accuracy for point in curve],
            f"C{number}-",
            marker=_style_of(number)["marker"],
            markersize=4,
            markevery=1 + len(curve) // _MARKERS_ON_A_CURVE,
        )
    axes.set(xlim=_SHARE_RANGE, ylim=_SHARE_RANGE, xlabel="share of rows", ylabel="accuracy")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    caption = "How often the answers are right if only the surest are kept, and the rest handed on."
    return SvgChart("Accuracy against coverage", caption, _svg(axes), _legend(arms, _has_forecasts))


def _confusions(arm: Arm) -> SvgChart:
    axes = Figure(figsize=(_MATRIX_INCHES, _MATRIX_INCHES)).add_axes((0, 0, 1, 1))
    places = {name: place for place, name in enumerate(arm.classes)}
    largest_count = max(arm.confusions.values())
    largest_area = (400 / len(places)) ** 2  # in points, a little less than a cell of the grid
    axes.scatter(
        [places[given] for _, given in arm.confusions],
        [places[label] for label, _ in arm.confusions],
        [count / largest_count * largest_area for count in arm.confusions.values()],
        ["C0" if label == given else "C3" for label, given in arm.confusions],
        marker="s",
    )
    names = [printable(name) for name in places]
    font_size = min(9, 420 / len(places))
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=font_size)
    axes.set_yticks(range(len(names)), names, fontsize=font_size)
    axes.set(xlabel="answer", ylabel="label", xlim=(-1, len(names)), ylim=(len(names), -1))
    caption = "A square's area is its count of rows. Blue ones are right, and red ones are misses."
    return SvgChart(f"Confusion matrix of {arm.label}", caption, _svg(axes), [], wide=True)


def _new_axes() -> Axes:
    return Figure(figsize=_INCHES, layout="constrained").add_subplot()


def _has_forecasts(arm: Arm) -> bool:
    return bool(arm.forecasts)


def _style_of(number: int) -> dict[str, Any]:
    """Return the colour and shape that the arm of this number has in every chart of its section."""
    # The shapes shift by one each time that the colours start again.
    marker = list(_MARKERS)[(number + number // _COLOURS) % len(_MARKERS)]
    return {"color": f"C{number}", "marker": marker, "linestyle": "none", "elinewidth": 1}


def _legend(arms: Sequence[Arm], is_drawn: Callable[[Arm], bool]) -> list[LegendEntry]:
    entries = []
    for number, arm in enumerate(arms):
        if is_drawn(arm):
            style = _style_of(number)
            entries.append(
                LegendEntry(to_hex(style["color"]), _MARKERS[style["marker"]], arm.label)
            )
    return entries


def _error_bars(shares: Sequence[Share]) -> list[list[float]]:
    """Return how far the intervals of some shares reach below their rates, and how far above."""
    below = [max(0.0, share.rate - share.interval[0]) for share in shares]
    above = [max(0.0, share.interval[1] - share.rate) for share in shares]
    return [below, above]


def _svg(axes: Axes) -> str:
    figure = axes.get_figure(root=True)
    assert figure is not None
    file = io.StringIO()
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    figure.savefig(file, format="svg", bbox_inches="tight", metadata=no_metadata)
    text = file.getvalue()
    return text[text.index("<svg") :]
