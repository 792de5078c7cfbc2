"""Which method is best, and which differences are within noise."""

from typing import Any

import polars as pl

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.contest import Contest
from plantednet.experiments.statistics.means import mean_and_margin, shown, with_margin

_MEDIANS = {"seconds": ".3g", "peak_mb": ".3g", "groups": "g"}


def ranking_frame(
    results: Results, score: str | None = None, benchmark: Benchmark | None = None
) -> pl.DataFrame:
    """A row for each method, best first. An unranked one has no `rank`, and a `note` on why.

    `margin` is half the 95% interval of the ranking score, and `tied_with` lists ranks. A score is
    empty if the method lacks it on a network that counts for it.
    """
    contest = Contest(results, score, benchmark)
    places = {name: place for place, name in enumerate(contest.values, 1)}
    ties: dict[str, list[int]] = {name: [] for name in places}
    for pair in contest.comparisons():
        if pair.is_tie:
            ties[pair.better].append(places[pair.worse])
            ties[pair.worse].append(places[pair.better])
    others = [name for name in results.scores if name != contest.score]
    medians = [name for name in _MEDIANS if name in results.table.columns]
    nulls = contest.networks["setting"].is_in(results.null_settings).sum()
    scored = {k: len(contest.networks) - nulls * results.score(k).needs_truth for k in others}
    lines = []
    for name in [*places, *contest.unranked]:
        own = contest.rows[name]
        line: dict[str, Any] = {"rank": places.get(name), "method": results.marked(name)}
        if name in places:
            line[contest.score], line["margin"] = mean_and_margin(own, contest.score)
        line |= {k: own[k].mean() for k in others if own[k].count() == scored[k]}
        line |= {k: own[k].median() for k in medians}
        ignored = own.get_column("ignored", default=pl.Series([])).drop_nulls().unique()
        line |= {"networks": len(own), "failed": (own["status"] != "ok").sum()}
        line |= {"ignored": ", ".join(sorted(ignored)), "note": contest.unranked.get(name)}
        lines.append(line | {"tied_with": ties.get(name)})
    schema: dict[str, Any] = {"rank": int, "method": str}
    schema |= dict.fromkeys([contest.score, "margin", *others], float)
    schema |= {"tied_with": pl.List(pl.Int64), **dict.fromkeys(medians, float)}
    schema |= {"networks": int, "failed": int, "ignored": str, "note": str}
    return pl.DataFrame(lines, schema).fill_nan(None)


def ranking_table(
    results: Results, score: str | None = None, benchmark: Benchmark | None = None
) -> list[dict[str, str]]:
    """The ranking in words, for the terminal, the page and LaTeX alike."""
    return ranking_in_words(results, ranking_frame(results, score, benchmark))


def ranking_in_words(results: Results, frame: pl.DataFrame) -> list[dict[str, str]]:
    score, *others = (name for name in frame.columns if name in results.scores)
    table = []
    for line in frame.iter_rows(named=True):
        row = {"#": shown(line["rank"], "d"), "method": line["method"]}
        row[score] = with_margin(line[score], line["margin"])
        row |= {name: shown(line[name]) for name in others}
        row["within noise of"] = ", ".join(f"#{place}" for place in line["tied_with"] or ())
        if line["networks"] == 1 or line["note"]:
            row["within noise of"] = "not tested"
        row |= {k: shown(line[k], form) for k, form in _MEDIANS.items() if k in line}
        row["failed"] = str(line["failed"])
        if "ignored" in results.table.columns:
            row["ignored"] = line["ignored"]
        if frame["note"].count():
            row["not ranked, because"] = line["note"] or ""
        table.append(row)
    return table


def describe_test(results: Results) -> str:
    """Exactly what `Strata` and `Contest` compute for these results."""
    contest = Contest(results)
    if len(contest.networks) < 2:
        return "Fewer than two networks allow no interval and no test."
    sizes = contest.networks["setting"].unique_counts()
    verdict = "with Holm's correction over all pairs of methods, cannot tell them apart at 5%."
    if sizes.max() == 1:
        return (
            "With one replicate the means have no intervals. Two methods are within noise if a "
            f"two-sided paired t-test over the settings, {verdict}"
        )
    formula = (
        "With S settings of R replicates, and v the sample variance of the differences within a "
        "setting, the mean difference has the standard error √(Σv/R)/S, with Satterthwaite's "
        "(R − 1)(Σv)²/Σv² degrees of freedom."
        if sizes.n_unique() == 1
        else "With N networks, R replicates in a setting, and v the sample variance of the "
        "differences within it, the mean difference has the standard error √(ΣRv)/N, with "
        "Satterthwaite's (ΣRv)²/Σ((Rv)²/(R − 1)) degrees of freedom."
    )
    if single := (sizes == 1).sum():
        formula += (
            " The settings that have one replicate count as one setting."
            if single > 1
            else " The setting that has one replicate counts as part of the largest."
        )
    if contest.cross_fitted:
        formula += (
            " Where a sweep's point was chosen, the variance is doubled, because the two halves "
            "of the replicates choose for each other."
        )
    return (
        "The 95% intervals and the tests are stratified by setting: the settings count as fixed, "
        "and only the spread among a setting's replicates as noise. For two methods, take their "
        f"difference on each network. {formula} The methods are within noise if this two-sided "
        f"t-test, {verdict} It differs from a paired t-test on the pooled rows, unless there is "
        "one setting."
    )
