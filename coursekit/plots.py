"""Draw plots in one style, straight to a file."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogFormatter

# These stay apart for colour-blind readers.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555"]
_SCRIPT_WARNINGS = "Glyph .* missing|Matplotlib currently does not"
_STYLE: Any = {
    "axes.prop_cycle": cycler(color=_COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # A token such as "$" stays text.
}


@contextmanager
def figure(
    path: Path,
    title: str,
    rows: int = 1,
    columns: int = 1,
    size: tuple[float, float] = (6, 4.2),
) -> Iterator[list[Axes]]:
    """Yield panels to draw on, each of `size` inches, and then save them to `path`."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", _SCRIPT_WARNINGS)
        whole = size[0] * columns, size[1] * rows
        drawing = Figure(figsize=whole, layout="constrained")
        drawing.suptitle(title)
        panels = list(drawing.subplots(rows, columns, squeeze=False).flat)
        yield panels
        for panel in panels:
            if panel.get_legend_handles_labels()[0] and not panel.get_legend():
                panel.legend()
            for axis in (panel.xaxis, panel.yaxis):
                if axis.get_scale() == "log":  # Its usual labels need mathematics.
                    axis.set_major_formatter("{x:g}")
                    axis.set_minor_formatter(LogFormatter())
        path.parent.mkdir(parents=True, exist_ok=True)
        drawing.savefig(path, dpi=120)
