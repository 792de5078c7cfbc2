"""One figure of a set of results, by its kind."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

from plantednet.experiments.results import Results
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import document, option

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind = Literal[
    "curves", "sweep", "option", "groups", "time", "memory", "ranks", "null", "heatmap", "spread",
    "measures",
]  # fmt: skip


@document
def plot(
    results: Annotated[Results, option("An experiment's results.", checked=False)],
    kind: Annotated[Kind, option("Which figure. docs/report.md describes each.")] = "curves",
    *,
    score: Annotated[str | None, option("By default the one that ranks the methods.")] = None,
    x: Annotated[
        str | None,
        option("The axis or swept option that runs across. By default that with most values."),
    ] = None,
    benchmark: Annotated[
        str | None,
        option("A benchmark's name. By default the first that suits, or all for 'ranks'."),
    ] = None,
    methods: Annotated[
        str | Sequence[str] | None, option("The methods to show. By default all.")
    ] = None,
    where: Annotated[
        Mapping[str, Any] | None,
        option("Keeps the settings with these values, such as {'n': 1000} or {'n': [100, 1000]}."),
    ] = None,
    columns: Annotated[
        Literal[1, 2] | None,
        option("The width in journal columns: 3.4 or 7 inches. By default as the panels need."),
    ] = None,
    path: Annotated[
        PathLike | None,
        option("A PNG, SVG or PDF file to save it in.", shown_as="str or path or None"),
    ] = None,
    force: Annotated[bool, option("Whether to replace an earlier output at `path`.")] = False,
) -> "Figure":
    """Draw one of the report's figures, and return Matplotlib's figure."""
    raise NotImplementedError
