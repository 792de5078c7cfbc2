"""The figures of Orman and Labatut (2010)."""

import polars as pl
from matplotlib.figure import Figure

from plantednet.experiments.results import Results
from plantednet.report.curves import Line, Panel, curves
from plantednet.report.document import Gallery, Section
from plantednet.report.style import line_style
from plantednet.report.wording import Quantity, as_text
from plantednet.reproduce import orman_labatut_claims
from plantednet.reproduce.claims import Claim, Means

_TOPOLOGY = {
    "path_length": "Average distance",
    "transitivity": "Transitivity",
    "assortativity": "Newman's assortativity",
    "one_way_correlation": "One-way correlation",
}
_PAPERS_LIMIT = 0.86


def _named(table: pl.DataFrame) -> pl.DataFrame:
    """With the bases' names as in the paper, and `degree`, the nominal mean degree."""
    narrow = table.get_column("hub_community", default=pl.Series([None] * len(table))).is_not_null()
    base = (
        pl.when(narrow).then(pl.lit("EV, sizes 18–90")).otherwise(pl.col("base").str.to_uppercase())
    )
    dense = (pl.col("mean_degree") == 30) | (pl.col("m") == 15)
    return table.with_columns(base=base, degree=pl.when(dense).then(30).otherwise(15))


def _panel(title: str, y: Quantity, rows: pl.DataFrame) -> Panel:
    bases = enumerate(rows.partition_by("base"))
    return Panel(as_text(title), y, [Line(own["base"][0], own, line_style(i)) for i, own in bases])


def _against_mixing(panels: list[tuple[str, Quantity, pl.DataFrame]], limit: float) -> Figure:
    figure = curves([_panel(*panel) for panel in panels], Quantity("mixing", "Mixing", "μ"), 2, 2)
    for box in figure.axes:
        box.axvline(_PAPERS_LIMIT, color="#777777", linestyle=":")
        box.axvline(limit, color="#777777", linewidth=0.8)
    return figure


def present(results: dict[str, Results], gallery: Gallery) -> tuple[list[Section], list[Claim]]:
    topology, detection = (_named(results[part].table) for part in ("topology", "detection"))
    usual = topology.filter(pl.col("hub_community").is_null())
    measures = Means.of(usual, ["base", "degree", "mixing"], results["topology"].measures)
    scores = Means.of(detection, ["method", "base", "degree", "mixing"], ["nmi"])
    first, second = Section("Figure 1: the networks"), Section("Figure 2: the methods")
    first.text = (
        "assortativity is Newman's. one_way_correlation correlates the degree at each link's older "
        "end with that at its younger end, and vanishes if the nodes are renumbered at random."
    )
    for degree in 30, 15:
        limit = measures.mean("mixing_limit", degree=degree, base=["BA", "EV"])
        caption = (
            f"Mean degree {degree}, with 95% bands. The solid line is our mixing limit with BA and "
            f"EV, {limit:.2f}, and the dotted one is the paper's."
        )
        rows = topology.filter(degree=degree)
        panels = [("", Quantity(column, words), rows) for column, words in _TOPOLOGY.items()]
        first.figures.append(
            gallery.add(f"topology-{degree}", caption, _against_mixing, panels, limit)
        )
        panels = [
            (
                name,
                Quantity("nmi", "NMI", bounds=(0, 1)),
                detection.filter(degree=degree, method=name),
            )
            for name in scores.levels["method"]
        ]
        second.figures.append(gallery.add(f"nmi-{degree}", caption, _against_mixing, panels, limit))
    return [first, second], orman_labatut_claims.about_networks(
        measures
    ) + orman_labatut_claims.about_methods(scores)
