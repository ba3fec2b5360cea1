"""Draws the report's figures with matplotlib, from the library's description of them."""

import json
import textwrap
from typing import TYPE_CHECKING, Any, Optional

import numpy as np

from . import _results
from ._library import output_of
from ._progress import options
from ._results import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STYLES: dict[str, dict[str, Any]] = {
    "line": {}, "dashed": {"linestyle": "--"}, "thin_line": {"linewidth": 0.8},
    "points": {"linestyle": "", "marker": "o", "markersize": 2.5}, "joined_points": {"marker": "o", "markersize": 3},
    "rungs": {"linestyle": ":", "linewidth": 0.5, "marker": "o"}, "line_in_band": {}}
_DASHES = ["-", "--", ":", "-.", (0, (2, 1.5)), (0, (8, 2)), (0, (4, 1.5, 1, 1, 1, 1.5)), (0, (1, 4))]


def _plain(text: str) -> str:
    """Dollar signs would start a formula."""
    return text.replace("$", r"\$")


def _draw_series(axes: Any, series: dict[str, Any], position: int, least: float) -> Any:
    x, y, low, high = (np.array(series[name], dtype=float) for name in ("x", "y", "low", "high"))
    mark, colour, name = series["mark"], series["colour"], _plain(series["name"])
    if mark == "error_bars":
        return axes.errorbar(x, y, np.maximum(0, [y - low, high - y]), fmt="o", markersize=3, color=colour, label=name)
    if mark in ("band", "line_in_band"):
        band = axes.fill_between(x, np.maximum(low, least), np.maximum(high, least), color=colour, linewidth=0,
                                 alpha=0.35 if mark == "band" else 0.15, label=name if mark == "band" else None)
        if mark == "band":
            return band
    dashes = {"linestyle": _DASHES[position % len(_DASHES)]} if mark == "line_in_band" else {}
    shown = slice(0 if series["off_scale"] else None)
    name += ", far above" if series["off_scale"] else ""
    return axes.plot(x[shown], y[shown], color=colour, label=name, **_STYLES[mark], **dashes)[0]


def _label_rungs(axes: Any, series: dict[str, Any]) -> None:
    middle = np.sqrt(series["x"][0]) * np.sqrt(series["x"][-1])
    for x, y, label in zip(series["x"], series["y"], series["labels"]):
        axes.annotate(_plain(label), (x, y), xytext=(0, 7), textcoords="offset points",
                      ha="right" if x > middle else "left")
    axes.set(yticks=[], ylim=(-0.4, len(series["y"]) - 0.3))


def _add_ticks(axis: Any) -> None:
    """A short logarithmic axis would have only a number or two."""
    from matplotlib import ticker
    low, high = axis.get_view_interval()
    if axis.get_scale() == "log" and 6 * low < high < 300 * low:
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(ticker.NullFormatter())


def _draw(axes: Any, figure: dict[str, Any]) -> None:
    notes = textwrap.wrap(("These results are partial. " if figure["partial"] else "") + figure["notes"], 75)
    axes.set(xscale="log" if figure["log_x"] else "linear", yscale="log" if figure["log_y"] else "linear",
             xlabel=_plain("\n".join([figure["x_label"], *notes])), ylabel=_plain(figure["y_label"]))
    axes.set_title(_plain(textwrap.fill(figure["title"], 60)), fontsize="medium")
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    heights = np.array([value for series in figure["series"] for name in ("y", "low") for value in series[name]], float)
    least = heights[heights > 0].min() if figure["log_y"] else -np.inf
    drawn = [(_draw_series(axes, series, i, least), series["name"]) for i, series in enumerate(figure["series"])]
    if figure["log_y"] and least < figure["y_floor"] < axes.dataLim.y1:
        axes.set_ylim(figure["y_floor"], axes.dataLim.y1 * (axes.dataLim.y1 / figure["y_floor"]) ** 0.03)
    _add_ticks(axes.xaxis)
    _add_ticks(axes.yaxis)
    if figure["series"][0]["mark"] == "rungs":
        _label_rungs(axes, figure["series"][0])
    handles = [handle for handle, name in drawn if name]
    if handles:
        # A label that starts with _ would be left out, so the texts are set afterwards.
        legend = axes.legend(handles, ["-"] * len(handles), loc="upper center", bbox_to_anchor=(0.5, 0), ncol=2,
                             borderaxespad=4.6 + 1.5 * len(notes), frameon=False, fontsize="small")
        for text, handle in zip(legend.get_texts(), handles):
            text.set_text(textwrap.fill(handle.get_label(), 40))


def plot(results: Results, figure: str = "errors", *, case: Optional[int] = None, error: Optional[str] = None,
         claim: Optional[str] = None, delta: Optional[float] = None, x: Optional[str] = None,
         ax: Any = None) -> "Figure":
    """Any figure of `mixbound plot`, on new axes or on `ax`."""
    from matplotlib import pyplot
    with _results.opened(results) as handle:
        with options(format="json", figure=figure, case=case, error=error, claim=claim, delta=delta, x=x) as chosen:
            description = json.loads(output_of("plot", handle, chosen))
    axes = pyplot.subplots(figsize=(6, 4.8), layout="constrained")[1] if ax is None else ax
    _draw(axes, description)
    return axes.figure
