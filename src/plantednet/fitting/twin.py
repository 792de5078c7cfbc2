"""A benchmark twin of the user's own network."""

import json
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from plantednet.core.any_graph import as_network
from plantednet.core.communities import group_codes
from plantednet.core.network import Network, NetworkArgument
from plantednet.errors import InputError, look_up
from plantednet.fitting.estimators import ESTIMATORS, Target
from plantednet.measures.measuring import measure
from plantednet.models.table import get_model
from plantednet.references import LANCICHINETTI_2008, MUSCOLONI_2018
from plantednet.runtime.files import PathLike, staged
from plantednet.runtime.machine import resolve_threads
from plantednet.runtime.options import Seed, Threads, citing, document, option
from plantednet.runtime.seeds import derive_seed, resolve_seed
from plantednet.tasks.communities.detection import detect
from plantednet.tasks.communities.task import COMMUNITIES

# A twin misses a measure if it is further off than this, and than three standard deviations.
_CLOSE = {"mixing": 0.03, "clustering": 0.03, "transitivity": 0.05, "assortativity": 0.1}
_CLOSE_SHARE = {"path_length": 0.1, "largest_degree": 0.3}


@dataclass(frozen=True)
class Comparison:
    """One measure of a network beside that of its twins.

    Attributes
    ----------
    real : float
        The network's value.
    twins : float
        The twins' mean.
    sd : float
        The twins' standard deviation.
    matches : bool
        Whether the two are within three standard deviations, or else close for practical purposes.
    """

    real: float
    twins: float
    sd: float
    matches: bool


@dataclass(frozen=True)
class Fit:
    """A model fitted to a network. Print it to see the comparison.

    Attributes
    ----------
    model : str
        The model's name.
    parameters : dict
        For the model's call, as in `pn.npso(**fitted.parameters)`.
    measures : dict of str to Comparison
        Six measures of the network and of its twins.
    notes : list of str
        What was assumed, and where the model cannot match.
    seed : int
        The seed with which the fit can be repeated.
    """

    model: str
    parameters: dict[str, Any]
    measures: dict[str, Comparison]
    notes: list[str]
    seed: int

    def __str__(self) -> str:
        options = ", ".join(f"{key}={value!r:.70}" for key, value in self.parameters.items())
        lines = [f"{self.model}({options})", "", f"{'':<16}{'real':>9}{'twins':>9}"]
        for name, row in self.measures.items():
            flag = "" if row.matches else "  differs"
            lines.append(
                f"{name:<16}{row.real:>9.4g}{row.twins:>9.4g} ± {row.sd:<7.2g}{flag}".rstrip()
            )
        return "\n".join([*lines, "", *self.notes])

    def experiment(self) -> dict[str, Any]:
        """The experiment for `run` that tries the usual methods on ten twins."""
        settings = {"seed": self.seed, "replicates": 10, "methods": COMMUNITIES.usual_methods}
        return settings | {
            "measures": ["mixing", "clustering"],
            "networks": [{"model": self.model, **self.parameters}],
        }

    @document
    def write_experiment(
        self,
        path: Annotated[PathLike, option("The file to write.", shown_as="path")],
        *,
        force: Annotated[bool, option("Replace the file if it exists.")] = False,
    ) -> None:
        """Write `experiment()` as a TOML file for `plantednet run`."""
        settings = self.experiment()
        (twins,) = settings.pop("networks")
        # For numbers, plain words and lists of them, JSON is TOML.
        tables = (
            "".join(f"{k} = {json.dumps(v)}\n" for k, v in part.items())
            for part in (settings, twins)
        )
        with staged(path, force=force) as scratch:
            scratch.write_text("\n[[networks]]\n".join(tables), "utf-8")


def _target(network: Network, seed: int, threads: int) -> Target:
    """The plain graph without isolated nodes, with a label for each node."""
    notes, linked = [], network.degrees > 0
    if network.directed or network.weights is not None:
        notes.append("Weights and direction are ignored.")
    if not linked.all():
        notes.append(f"{network.n - linked.sum()} isolated nodes are left out, as twins have none.")
    edges = (np.cumsum(linked) - 1).astype(np.int32)[network.undirected().edges]
    graph = Network(int(linked.sum()), edges)
    if graph.n < 20 or len(edges) < graph.n:
        raise InputError("A fit needs at least 20 linked nodes, and as many edges as nodes.")
    if network.labels is None or np.ma.is_masked(network.labels[linked]):
        notes.append(
            "Not every node has one label, so the communities are those that Leiden finds."
        )
        found = replace(graph, labels=np.asarray(detect(graph, "leiden", seed=seed)))
        return Target(found, seed, threads, notes, labels_given=False)
    labelled = replace(graph, labels=group_codes(network.labels[linked]))
    return Target(labelled, seed, threads, notes, labels_given=True)


@citing(MUSCOLONI_2018, LANCICHINETTI_2008)
def fit(
    net: NetworkArgument,
    model: Annotated[Literal["npso", "lfr"], option("The model to fit.")] = "npso",
    *,
    seed: Seed = None,
    threads: Threads = None,
) -> Fit:
    """Estimate the parameters with which a model resembles a network, and compare the two.

    The model's networks with those parameters are the network's twins. Communities come from the
    network's labels, or from Leiden if a node lacks one.

    >>> import plantednet as pn
    >>> twin = fit(pn.lfr(1000, mixing=0.4, seed=1), "lfr", seed=1)
    >>> round(twin.parameters["mixing"], 2), pn.lfr(**twin.parameters).n
    (0.4, 1000)
    """
    estimate = look_up("model to fit", model, ESTIMATORS)
    seed, threads = resolve_seed(seed), resolve_threads(threads)
    target = _target(as_network(net), seed, threads)
    parameters, real, notes = estimate(target), target.network, target.notes
    names, count = [*_CLOSE, *_CLOSE_SHARE], 10 if len(real.edges) <= 200_000 else 3
    twins = (
        get_model(model).attempt(
            {**parameters, "seed": derive_seed(seed, "twin", i), "threads": threads}
        )
        for i in range(count)
    )
    values = np.array(
        [list(measure(twin, names, seed=seed, threads=threads).values()) for twin in twins]
    )
    measures = {}
    for (name, own), column in zip(
        measure(real, names, seed=seed, threads=threads).items(), values.T, strict=True
    ):
        mean, sd = float(column.mean()), float(column.std(ddof=1))
        allowed = max(3 * sd, _CLOSE.get(name) or _CLOSE_SHARE[name] * own)
        measures[name] = Comparison(own, mean, sd, not abs(own - mean) > allowed)
        if not measures[name].matches:
            notes.append(
                f"The model cannot match {name}: it is {own:.3g}, and {mean:.3g} in the twins."
            )
    return Fit(model, parameters, measures, notes, seed)
