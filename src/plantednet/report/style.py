"""One look for all figures. Nothing here touches pyplot or the user's own settings."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999"]
_MARKERS = "osD^vPX"
_DASHES = ["-", "--", ":", "-."]

_SETTINGS: Any = {
    "text.parse_math": False,  # Users' names stay text, dollar signs and all.
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "plantednet",
}


@contextmanager
def styled() -> Iterator[None]:
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def line_style(index: int) -> dict[str, Any]:
    """Beyond eight lines, the marker and the dashes tell equal colours apart."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index // len(COLOURS) % len(_DASHES)],
        "markersize": 4,
        "linewidth": 1.3,
    }


def short(text: object, limit: int = 36) -> str:
    words = "".join(
        c if c.isprintable() else " "
        for c in (f"{text:g}" if isinstance(text, float) else str(text))
    )
    return words if len(words) <= limit else words[: limit - 1] + "…"


def rendered(figure: Figure, formats: Iterable[str] = ("png", "svg", "pdf")) -> dict[str, bytes]:
    files = {}
    with styled():
        for name in formats:
            buffer = io.BytesIO()
            figure.savefig(buffer, format=name, dpi=150)
            figure.set_layout_engine("none")  # The layout is slow, and the same for each format.
            files[name] = buffer.getvalue()
    return files
