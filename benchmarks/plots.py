"""The pictures in the docs. They are drawn only when the tables are written there."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

_DPI = 100
_MARKERS = "osD^v"


def dots(
    path: Path, measure: str, tasks: Sequence[str], scores: Mapping[str, Sequence[float | None]]
) -> None:
    """A line for each task, with a mark for each method. The first method stands out."""
    figure = Figure(figsize=(8, 1.2 + 0.3 * len(tasks)), layout="constrained")
    axes = figure.subplots()
    for at, (method, own) in enumerate(scores.items()):
        look = {"markersize": 9, "zorder": 3} if at == 0 else {"fillstyle": "none"}
        axes.plot(own, tasks, _MARKERS[at], label=method, **look)
    axes.set_xlabel(measure)
    axes.invert_yaxis()
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside upper center", ncols=len(scores), frameon=False)
    figure.savefig(path, dpi=_DPI)


def review_curves(
    path: Path, judged: Sequence[int], curves: Mapping[tuple[str, str], Sequence[float]]
) -> None:
    tasks = list(dict.fromkeys(task for task, _ in curves))
    figure = Figure(figsize=(8.5, 6.5), layout="constrained")
    for task, axes in zip(tasks, figure.subplots(3, 3, sharex=True).flat, strict=True):
        axes.plot(judged, curves[task, "review"], "o-", label="review")
        axes.plot(judged, curves[task, "random"], "o--", label="random", color="grey")
        axes.plot(judged, curves[task, "errors only"], "x:", label="errors only")
        axes.set_title(task.strip("*"), fontsize=10)
    figure.supxlabel("documents judged")
    figure.supylabel("accuracy, %")
    figure.axes[0].legend()
    figure.savefig(path, dpi=_DPI)
