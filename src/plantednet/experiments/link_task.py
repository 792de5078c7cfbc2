"""The task of a link prediction experiment."""

import math
import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.experiments.methods import BuiltIn, Function, Method
from plantednet.experiments.tasks import Instance, Record, call_function, disguise, timed
from plantednet.experiments.workers.worker import Context
from plantednet.formats.text import lines as text
from plantednet.measures.perturbation import split_edges
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import stream
from plantednet.tasks.links import prediction
from plantednet.tasks.links.scores import LINK_SCORES, Tally


@dataclass(frozen=True)
class Predict:
    instance: Instance
    method: Method
    scores: list[str]
    hide: float

    def _split(self, network: Network) -> tuple[Network, Array, Array]:
        """The disguised graph without the hidden links, those links, and the nodes' numbers."""
        blind, numbers = disguise(replace(network.undirected(), weights=None), self.instance.seed)
        kept, hidden = split_edges(blind.edges, self.hide, stream(self.instance.seed, "hide"))
        if len(hidden) == 0 or len(blind.edges) == math.comb(blind.n, 2):
            raise InputError(f"hide={self.hide:g} leaves no hidden link, or no other non-edge.")
        return replace(blind, edges=kept), hidden, numbers

    def __call__(self, context: Context) -> Record:
        network, method = self.instance.network(context), self.method
        key, seed = f"{self.instance.key} {self.hide}", self.instance.method_seed
        seen, hidden, numbers = context.remember("blind", key, lambda: self._split(network))
        non_edges, counting = math.comb(seen.n, 2) - len(seen.edges), 0.0

        def count(predicted: prediction.Prediction) -> Tally:
            nonlocal counting
            tally = Tally(predicted.scores(hidden), non_edges)
            for _, scores in predicted.blocks():
                counting -= time.perf_counter()
                tally.add(scores)
                counting += time.perf_counter()
            return tally

        unlisted = -np.inf
        if isinstance(method, BuiltIn):
            if network.angles is not None and network.radii is not None:
                old = np.argsort(numbers)  # Only the reference predictor looks at these.
                seen = replace(seen, angles=network.angles[old], radii=network.radii[old])
            # These score block by block, so the counting is taken off their time afterwards.
            tally, seconds = timed(
                lambda: count(prediction.prediction(seen, method.name, seed)), context
            )
            seconds -= counting
            unlisted = 0.0 if method.name in prediction.NEIGHBOURHOOD_PREDICTORS else unlisted
        elif isinstance(method, Function):
            answer, seconds = call_function(method, seen, seed, context)
            tally = count(prediction.as_prediction(answer, seen))
        else:
            path, seconds = timed(method.prepare(seen, seed, context.empty_folder()), context)
            tally = count(prediction.as_prediction(_read_scores(path), seen))
        ranks = tally.ranks(unlisted)
        ignored = network.edge_properties()
        record: Record = {name: LINK_SCORES[name](ranks) for name in self.scores}
        return record | {"seconds": seconds} | ({"ignored": ignored} if ignored else {})


def _read_scores(path: Path) -> Array:
    rows = text.read_rows(text.read_text(path))
    return rows.numbers(width=3, expected="two nodes and a score")
