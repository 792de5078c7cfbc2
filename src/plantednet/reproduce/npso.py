"""The figures of Muscoloni and Cannistraci (2018)."""

import functools
import itertools
from typing import Any

import numpy as np
import polars as pl
from matplotlib.figure import Figure

import plantednet as pn
from plantednet.experiments.results import Results
from plantednet.experiments.statistics.means import mean_and_margin
from plantednet.report import disk
from plantednet.report.document import Gallery, Section
from plantednet.report.sheet import log_scale, sheet
from plantednet.report.sketch import Sketch
from plantednet.report.style import line_style
from plantednet.reproduce import npso_claims
from plantednet.reproduce.claims import Claim, Means

_KINDS = {"gaussian": "nPSO1", "random-proportions": "nPSO2", "gaussian-gamma": "nPSO3"}
_GROWTH = ["n", "m", "temperature"]
_NPSO_AXES = ["mixture", "communities", *_GROWTH]
# The colour ranges are the paper's, where it gives them.
_HEATMAPS = {
    "nmi": ("Figure 4: Louvain's NMI", 0.4, 1),
    "mixing": ("Figure 5: mixing", 0, 1),
    "clustering": ("Figure 6: clustering", 0, 1),
    "path_length": ("Figure 7: path length", 1, 4),
    "assortativity": ("Figure 8: assortativity", -0.3, 0.3),
    "lcp_correlation": ("Figure 9: LCP-correlation", 0.5, 1),
    "structural_consistency": ("Figure 10: structural consistency", 0, 1),
    "powerlaw_exponent": ("Supplementary figure 9: exponent", 2, 6),
    "modularity": ("Supplementary figure 10: modularity", 0, 1),
    "omega": ("Supplementary figure 11: ω", -1, 1),
    "rich_club_p": ("Supplementary figure 12: rich-club p", 0, 0.2),
}


def _mixtures(seed: int) -> Figure:
    figure = Figure(figsize=(9, 8.4), layout="constrained")
    grid = figure.add_gridspec(3, 3, height_ratios=[2, 3, 3])
    top = figure.add_subplot(grid[0, :], xlabel="angle", ylabel="density")
    for column, (mixture, name) in enumerate(_KINDS.items()):
        angles = pn.npso(500_000, m=1, communities=4, mixture=mixture, seed=seed).angles
        top.hist(
            np.asarray(angles),
            200,
            density=True,
            histtype="step",
            color=line_style(column)["color"],
            label=name,
        )
        for row, count in enumerate([4, 8], 1):
            net = pn.npso(100, m=2, temperature=0, communities=count, mixture=mixture, seed=seed)
            box = figure.add_subplot(grid[row, column], title=f"{name}, C={count}")
            disk.draw(box, Sketch.of(net))
    top.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _best_samples(table: pl.DataFrame) -> Figure:
    figure, boxes = sheet(6, 3, 7, 2.3)
    settings = table.sort("communities", "temperature").partition_by("communities", "temperature")
    for box, rows in zip(boxes, settings, strict=True):
        best = rows.sort("nmi").row(-1, named=True)
        options = {key: best[key] for key in ("m", "temperature", "communities", "seed")}
        disk.draw(box, Sketch.of(pn.npso(best["n"], **options)))
        box.set_title(f"C={best['communities']}, T={best['temperature']}: NMI {best['nmi']:.2f}")
    return figure


def _capped_times(table: pl.DataFrame) -> pl.DataFrame:
    """A run that was stopped or refused takes the longest time that any other took."""
    seconds = pl.col("generation_seconds")
    return table.with_columns(
        pl.col("communities").fill_null(0),
        capped=seconds.is_null(),
        log=seconds.fill_null(seconds.max()).log10(),
    )


def _times(grid: Means) -> Figure:
    legend = {name: line_style(index) for index, name in enumerate(grid.levels["sampler"])}
    figure, boxes = sheet(9, 3, 7, 1.8, legend)
    temperatures = np.array(grid.levels["temperature"])
    for box, (count, m) in zip(
        boxes, itertools.product(grid.levels["communities"], grid.levels["m"]), strict=True
    ):
        for index, sampler in enumerate(grid.levels["sampler"]):
            chosen = {"communities": count, "m": m, "sampler": sampler}
            seconds = 10 ** grid.along("log", "temperature", **chosen)
            capped = grid.along("capped", "temperature", **chosen) > 0
            box.plot(temperatures, seconds, **line_style(index))
            box.plot(temperatures[capped], seconds[capped], "ko", markersize=8, fillstyle="none")
        log_scale(box.yaxis)
        name = f"nPSO, C={count}" if count else "PSO"
        box.set(
            title=f"{name}, m={m}", xlabel="Temperature T", ylabel="Time (s)", xticks=temperatures
        )
    return figure


def _same_topology(results: Results) -> Section:
    table = []
    for rows in results.table.partition_by("setting"):
        first = rows.row(0, named=True)
        line = {
            "network": f"{first['model']}, T={first['temperature']}",
            "sampler": first["sampler"],
        }
        for name in results.measures:
            line[name] = "{:.3f} ± {:.3f}".format(*mean_and_margin(rows, name))
        table.append(line)
    return Section("All four samplers give the same topology", "N=500, m=10; 95% intervals.", table)


def _heatmap(npso: Means, pso: Means, column: str) -> Figure:
    """As in the paper: N, m and T across, and C and the mixture down."""
    rows = np.swapaxes(npso.cells(column), 0, 1).reshape(12, -1)
    names = [f"C={c} {kind}" for c in npso.levels["communities"] for kind in _KINDS.values()]
    if column in pso.values:
        rows, names = np.vstack([pso.cells(column).ravel(), rows]), ["PSO", *names]
    figure, (box,) = sheet(1, 1, 10, 2.7)
    _, low, high = _HEATMAPS[column]
    image = box.pcolormesh(rows, cmap="viridis", vmin=low, vmax=high)
    box.invert_yaxis()
    box.set_yticks(np.arange(len(names)) + 0.5, names, size=7)
    sizes, links, temperatures = (npso.levels[axis] for axis in _GROWTH)
    box.set_xticks(
        np.arange(48) + 0.5, [f"{t:g}".replace("0.", ".") for t in temperatures] * 12, size=7
    )
    box.set_xlabel("T")
    above = box.secondary_xaxis("top")
    above.set_xticks(np.arange(2, 48, 4), [f"N={n}\nm={m}" for n in sizes for m in links], size=8)
    box.vlines(range(4, 48, 4), 0, len(names), "white", linewidths=[0.6, 0.6, 0.6, 2])
    figure.colorbar(image, label=column, pad=0.01, extend="both")
    return figure


def _grid(results: dict[str, Results], model: str, axes: list[str], parts: list[str]) -> Means:
    def of(part: Results) -> Means:
        columns = part.measures + (part.scores if part.methods else [])
        return Means.of(part.table.filter(model=model), axes, columns)

    return functools.reduce(Means.__or__, (of(results[part]) for part in parts))


def present(results: dict[str, Results], gallery: Gallery) -> tuple[list[Section], list[Claim]]:
    npso = _grid(results, "npso", _NPSO_AXES, ["detection", "topology", "nulls"])
    npso_nulls = results["nulls"].table.filter(model="npso")
    pso_nulls = results["nulls"].table.filter(model="pso")
    pso = _grid(results, "pso", _GROWTH, ["topology", "nulls"])
    samples, timed = results["samples"], _capped_times(results["times"].table)
    times = Means.of(
        timed.filter(pl.col("model") != "gpa"),
        ["communities", "m", "temperature", "sampler"],
        ["log", "capped"],
    )
    gpa_times = Means.of(timed.filter(model="gpa"), ["attractiveness", "sampler"], ["log"])

    def section(title: str, name: str, caption: str, *drawing: Any) -> Section:
        return Section(title, figures=[gallery.add(name, caption, *drawing)])

    capped = "N=1000. A ring marks a run that was capped, and would have taken longer."
    sections = [
        section(
            "Figure 1: the three mixtures", "mixtures", "N=100, m=2, T=0.", _mixtures, samples.seed
        ),
        section(
            "Figure 2: sample networks",
            "samples",
            "The best of each setting.",
            _best_samples,
            samples.table,
        ),
        section("Figure 3: time to generate", "times", capped, _times, times),
        _same_topology(results["samplers"]),
        *(
            section(title, column, "Means over the replicates.", _heatmap, npso, pso, column)
            for column, (title, *_) in _HEATMAPS.items()
        ),
        section(
            "Supplementary figure 12 by the median",
            "rich_club_p_median",
            "Medians over the replicates. The paper does not say whether it shows these or means.",
            _heatmap,
            Means.of_medians(npso_nulls, _NPSO_AXES, "rich_club_p"),
            Means.of_medians(pso_nulls, _GROWTH, "rich_club_p"),
            "rich_club_p",
        ),
    ]
    claims = npso_claims.about_samples(samples) + npso_claims.about_samplers(results["samplers"])
    claims += npso_claims.about_times(times, gpa_times) + npso_claims.about_heatmaps(npso, pso)
    return sections, claims + npso_claims.about_rich_clubs(npso_nulls, _NPSO_AXES)
