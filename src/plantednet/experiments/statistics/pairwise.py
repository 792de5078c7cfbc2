"""How far apart each two methods are."""

import polars as pl

from plantednet.experiments.results import Benchmark, Results
from plantednet.experiments.statistics.contest import Contest
from plantednet.experiments.statistics.means import LEVEL, shown

_NUMBERS = ("difference", "low", "high", "p", "p_holm")


def pairwise_frame(
    results: Results, score: str | None = None, benchmark: Benchmark | None = None
) -> pl.DataFrame:
    """The better method's mean minus the other's, with a 95% interval that is not adjusted."""
    contest, lines = Contest(results, score, benchmark), []
    for pair in contest.comparisons():
        mean, margin = pair.difference.mean, pair.difference.margin
        p = (pair.difference.p, pair.p_holm) if len(contest.networks) > 1 else (None, None)
        names = results.marked(pair.better), results.marked(pair.worse)
        lines.append((*names, mean, mean - margin, mean + margin, *p))
    schema = {"method": str, "against": str, **dict.fromkeys(_NUMBERS, float)}
    return pl.DataFrame(lines, schema, orient="row").fill_nan(None)


def shown_p(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else shown(p)


def pairwise_table(
    results: Results, score: str | None = None, benchmark: Benchmark | None = None
) -> list[dict[str, str]]:
    return pairwise_in_words(pairwise_frame(results, score, benchmark))


def pairwise_in_words(frame: pl.DataFrame) -> list[dict[str, str]]:
    return [
        {
            "method": method,
            "against": against,
            "difference": shown(difference),
            "95% interval": "–" if low is None else f"{low:.3f} to {high:.3f}",
            "p (Holm)": shown_p(p),
            "verdict": "not tested" if p is None else "within noise" if p > LEVEL else "better",
        }
        for method, against, difference, low, high, _, p in frame.iter_rows()
    ]
