"""The chart of frame times."""

from collections.abc import Mapping

_COLORS = {"bodies": "#0072B2", "Pymunk": "#999999", "pybox2d": "#E69F00", "Box2D 3": "#009E73"}


def draw(results: Mapping[str, Mapping[str, float]], path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 4.6), layout="constrained")
    figure.suptitle("Milliseconds for a frame: drive, step, read every pose. Shorter is faster.")
    panels = figure.subplots(2, 3).flat
    for panel, (scene, times) in zip(panels, results.items(), strict=False):
        names = [name for name in _COLORS if name in times]
        values = [times[name] * 1e3 for name in names]
        bars = panel.barh(names, values, color=[_COLORS[name] for name in names])
        panel.bar_label(bars, fmt="%.3g", padding=3)
        panel.set(title=scene, xlim=(0, max(values) * 1.2), xticks=[], ylim=(3.5, -0.5))
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=100)
