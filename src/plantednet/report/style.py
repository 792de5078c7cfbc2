"""One look for all figures, which yields to the user's own. Nothing here touches pyplot."""

import io
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from plantednet.errors import InputError, unknown
from plantednet.runtime.files import PathLike, require_free, staged

# Okabe and Ito's colours, then Tol's. Colour-blind readers can tell them apart.
COLOURS = [
    "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9",
    "#000000", "#999933", "#332288", "#882255", "#44AA99", "#888888",
]  # fmt: skip
_MARKERS = "osD^vPX<>ph*d"
_DASHES = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2)), (0, (2.2, 1.2))]

_DEFAULTS: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": "medium",
    "axes.titley": 1.0,  # Matplotlib is slow to find a title's place itself.
    "axes.titlepad": 4,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.0,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "legend.handlelength": 3.0,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "legend.labelspacing": 0.3,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,
    "svg.hashsalt": "plantednet",
}
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_is_styled = ContextVar("is_styled", default=False)


def is_users(setting: Any) -> bool:
    """Whether a setting differs from Matplotlib's default."""
    return bool(rcParams[setting] != matplotlib.rcParamsDefault[setting])


@contextmanager
def styled(style: PathLike | None = None) -> Iterator[None]:
    """Our defaults, under the user's rcParams, under `style`. The outermost call decides."""
    if _is_styled.get():
        yield
        return
    ours = {name: value for name, value in _DEFAULTS.items() if not is_users(name)}
    with matplotlib.rc_context(ours), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if style is not None:
            _use(style)
        rcParams["text.parse_math"] = True  # `wording.as_text` escapes for it.
        rcParams["figure.autolayout"] = rcParams["figure.constrained_layout.use"] = False
        if not rcParams["text.usetex"]:  # Many fonts lack μ or ⟨k⟩.
            rcParams["font.family"] = [*rcParams["font.family"], "DejaVu Sans"]
        token = _is_styled.set(True)
        try:
            yield
        finally:
            _is_styled.reset(token)


def _use(style: PathLike) -> None:
    try:
        matplotlib.style.use(style if isinstance(style, str) else Path(style))
    except (OSError, UnicodeError):
        raise unknown("style or style file", str(style), matplotlib.style.available) from None


def line_style(index: int) -> dict[str, Any]:
    """The marker and the dashes tell lines apart in grey, unless the user's cycle sets them."""
    cycle = list(rcParams["axes.prop_cycle"])
    ours = {
        "color": COLOURS[index % len(COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }
    hollow = {"markerfacecolor": rcParams["axes.facecolor"]} if index % 2 else {}
    return {**ours, **hollow, **cycle[index % len(cycle)]}


def variant_style(method: int, variant: int) -> dict[str, Any]:
    """A point of a sweep has its method's colour and marker, and its own dashes and filling."""
    style = line_style(method)
    filling = ("full", "none", "left", "bottom")[variant % 4]
    style.pop("markerfacecolor", None)
    return style | {"linestyle": _DASHES[(method + variant) % len(_DASHES)], "fillstyle": filling}


def ordered_style(index: int, count: int) -> dict[str, Any]:
    """For lines that stand for an option's values, and must not be taken for methods."""
    colour = matplotlib.colormaps[rcParams["image.cmap"]](0.72 * index / max(1, count - 1))
    return line_style(index) | {"color": colour}


class Drawing(Figure):
    """A figure that a notebook shows without pyplot, and that keeps its look when it is saved."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=240)
        return buffer.getvalue(), {"width": round(120 * self.get_figwidth())}


def rendered(figure: Figure, formats: Iterable[str] = ("png", "svg", "pdf")) -> dict[str, bytes]:
    """The figure's files, at screen resolution where they hold pixels."""
    files = {}
    for name in formats:
        figure.savefig(buffer := io.BytesIO(), format=name, dpi=150, metadata=_UNDATED.get(name))
        figure.set_layout_engine(None)  # The layout is slow, and the same for each format.
        files[name] = buffer.getvalue()
    return files


def check_destination(path: PathLike | None, force: bool) -> None:
    if path is not None:
        if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(f"Cannot draw to {path}. End the name in .png, .svg or .pdf.")
        require_free(Path(path), force)


def save(figure: Figure, path: PathLike | None, force: bool) -> None:
    if path is not None:
        with staged(path, force=force) as scratch:
            figure.savefig(scratch, format=Path(path).suffix[1:].lower())
