"""Draws compares a second against gallery size."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

Curves = dict[str, dict[int, float]]  # Compares a second, by contender and gallery size.

COLOURS = ["#0072b2", "#009e73", "#d55e00", "#cc79a7"]


def short(number: float) -> str:
    for scale, suffix in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if number >= scale:
            return f"{number / scale:g}{suffix}"
    return f"{number:g}"


def draw(file: Path, title: str, curves_of_batch: dict[int, Curves], faces_in_cache: dict[str, float]) -> None:
    figure = Figure(figsize=(10, 4.4), dpi=110, layout="constrained")
    figure.suptitle(title)
    panels = figure.subplots(1, len(curves_of_batch), sharey=True, squeeze=False)[0]
    for panel, (batch, curves) in zip(panels, curves_of_batch.items(), strict=True):
        for (name, curve), colour in zip(curves.items(), COLOURS, strict=False):
            panel.loglog(list(curve), list(curve.values()), "o-", color=colour, markersize=4, label=name)
        for cache, faces in faces_in_cache.items():
            panel.axvline(faces, color="grey", linestyle="--", linewidth=0.8)
            panel.text(faces, 0.02, f"{cache} ", transform=panel.get_xaxis_transform(), ha="right", color="dimgrey")
        panel.set_title(f"{batch} {'query' if batch == 1 else 'queries'} a call", fontsize="medium")
        panel.set_xlabel("Faces (dashed: where int8 codes fill a cache)")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
            axis.set_minor_formatter(NullFormatter())
        panel.grid(axis="y", alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("Compares a second")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    file.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(file)
