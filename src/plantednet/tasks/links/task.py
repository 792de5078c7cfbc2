"""Link prediction as a task: some links are hidden, and methods rank all non-edges of the rest."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from plantednet.core.network import Network
from plantednet.core.pairs import lower_first
from plantednet.errors import InputError
from plantednet.formats.text import lines
from plantednet.measures.perturbation import split_edges
from plantednet.runtime.arrays import Array
from plantednet.runtime.options import option
from plantednet.runtime.seeds import stream
from plantednet.tasks.links.methods import PREDICTORS
from plantednet.tasks.links.pair_scores import as_prediction
from plantednet.tasks.links.scores import LINK_SCORES, Ranks, Tally
from plantednet.tasks.task import Answer, Pause, Problem, Task, shuffle

MOST_KEPT_PAIRS = 10**6


@dataclass(frozen=True, eq=False)
class LinkPrediction(Problem):
    hide: Annotated[float, option("The share of the links to hide.", gt=0, lt=1)] = 0.1

    @cached_property
    def _shuffled(self) -> tuple[Network, Array]:
        return shuffle(replace(self.network.undirected(), weights=None), self.seed)

    @cached_property
    def _split(self) -> tuple[Network, Array]:
        """The graph without the hidden links, and those links."""
        whole = self._shuffled[0]
        kept, hidden = split_edges(whole.edges, self.hide, stream(self.seed, "hide"))
        if len(hidden) == 0 or len(whole.edges) == math.comb(whole.n, 2):
            raise InputError(f"hide={self.hide:g} leaves no hidden link, or no other non-edge.")
        return replace(whole, edges=kept), hidden

    @property
    def shown(self) -> Network:
        return self._split[0]

    def read(self, path: Path) -> Array:
        rows = lines.read_rows(lines.read_text(path))
        return rows.numbers(width=3, expected="two nodes and a score")

    def accept(self, returned: Any, pause: Pause) -> Answer:
        shown, hidden = self._split
        with pause():
            prediction = as_prediction(returned, shown)
        tally = Tally(prediction.scores(hidden), math.comb(shown.n, 2) - len(shown.edges))
        listed: list[tuple[Array, Array]] = [(np.empty((0, 2), np.int32), np.empty(0))]
        count = 0
        for pairs, scores in prediction.blocks():
            with pause():
                tally.add(scores)
                count += len(scores)
                listed = (
                    [*listed, (pairs.copy(), scores.copy())] if count <= MOST_KEPT_PAIRS else []
                )
        with pause():
            # The ranks give every score, so a huge list of pairs can be left out.
            answer = {k: np.asarray(v) for k, v in vars(tally.ranks(prediction.unlisted)).items()}
            if listed:
                pairs, scores = map(np.concatenate, zip(*listed, strict=True))
                answer |= {"pairs": self.own_numbers[pairs], "scores": scores}
            return answer

    @property
    def hidden(self) -> Array:
        return lower_first(self.own_numbers[self._split[1]]).astype(np.int32)

    def found(self, answer: Answer) -> tuple[Array, Array]:
        if "pairs" not in answer:
            raise InputError(
                f"This answer scored over {MOST_KEPT_PAIRS:,} pairs, so only the ranks of the "
                "hidden links were kept."
            )
        return lower_first(answer["pairs"]).astype(np.int32), answer["scores"]

    def score(self, answer: Answer, names: Sequence[str]) -> dict[str, Any]:
        ranks = Ranks(answer["hidden"], answer["tied"], answer["above"], int(answer["non_edges"]))
        return {name: LINK_SCORES[name].function(ranks) for name in names}


LINKS = Task(
    "links",
    "link prediction",
    LinkPrediction,
    PREDICTORS,
    LINK_SCORES,
    needs_labels=False,
    usual_scores=tuple(LINK_SCORES.built_in),
    usual_cover_scores=tuple(LINK_SCORES.built_in),
)
