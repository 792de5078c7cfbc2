"""How high a prediction ranks the hidden links. Ties count at their mean over all orders."""

from dataclasses import dataclass

import numpy as np

from plantednet import references as papers
from plantednet.runtime.arrays import Array
from plantednet.runtime.catalogue import Catalogue
from plantednet.tasks.score import Score

_TIE = 1e-11  # Sums that differ by rounding alone are tied.


class Tally:
    """Counts the non-edges that score above, or the same as, each hidden link.

    So no list of all pairs is ever held or sorted.
    """

    def __init__(self, hidden_scores: Array, non_edges: int) -> None:
        scores = np.sort(hidden_scores)
        slack = _TIE * (1 + np.abs(np.nan_to_num(scores, neginf=0)))
        firsts = np.flatnonzero(np.append(True, scores[1:] - slack[1:] > (scores + slack)[:-1]))
        lasts = np.append(firsts[1:], len(scores)) - 1
        self._bounds = np.column_stack([(scores - slack)[firsts], (scores + slack)[lasts]]).ravel()
        self._hidden = lasts - firsts + 1
        # Even bins lie between the hidden links' scores, and odd ones on them.
        self._bins = np.zeros(len(self._bounds) + 1, np.int64)
        self._non_edges = non_edges

    def add(self, scores: Array) -> None:
        ordered = np.sort(scores)
        self._bins += np.diff(np.searchsorted(ordered, self._bounds), prepend=0, append=len(scores))

    def ranks(self, unlisted: float) -> "Ranks":
        """`unlisted` is the score of the pairs that were not added."""
        bins = self._bins.copy()
        tied = self._bounds[0] <= unlisted <= self._bounds[1]
        bins[int(tied)] += self._non_edges - bins.sum()
        above = bins.sum() - np.cumsum(bins)[1::2]
        return Ranks(self._hidden[::-1], bins[1::2][::-1], above[::-1], self._non_edges)


@dataclass(frozen=True)
class Ranks:
    """For each score that a hidden link has, from the highest down."""

    hidden: Array
    tied: Array
    """All pairs with that score, hidden or not."""
    above: Array
    non_edges: int


def precision(ranks: Ranks) -> float:
    """The share of hidden links among the L best pairs, where L links were hidden."""
    count = ranks.hidden.sum()
    return float(np.sum(ranks.hidden * np.clip((count - ranks.above) / ranks.tied, 0, 1)) / count)


def auroc(ranks: Ranks) -> float:
    """The chance that a hidden link scores above a true non-edge."""
    count = int(ranks.hidden.sum())
    false_above = ranks.above - (np.cumsum(ranks.hidden) - ranks.hidden)
    beaten_by = false_above + (ranks.tied - ranks.hidden) / 2
    return float(1 - np.sum(ranks.hidden * beaten_by) / count / (ranks.non_edges - count))


def aupr(ranks: Ranks) -> float:
    """Average precision: the mean, over the hidden links, of the precision at the link's rank."""
    from scipy.special import digamma

    before = np.cumsum(ranks.hidden) - ranks.hidden
    # At place i of a tie, a hidden link expects (i − 1) × rate others of the tie before it.
    rate = (ranks.hidden - 1) / np.maximum(ranks.tied - 1, 1)
    harmonic = digamma(ranks.above + ranks.tied + 1.0) - digamma(ranks.above + 1.0)
    mean_precision = rate + (before + 1 - rate * (ranks.above + 1)) * harmonic / ranks.tied
    return float(np.sum(ranks.hidden * mean_precision) / ranks.hidden.sum())


LINK_SCORES = Catalogue(
    "score",
    [
        Score(aupr, "AUPR", "ranks", None),
        Score(precision, "Precision", "ranks", papers.LU_2011),
        Score(auroc, "AUROC", "ranks", papers.LU_2011),
    ],
)
