"""Networks with planted communities, their measures, and rankings of methods on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import plantednet.support.forks  # noqa: F401  It must see any fork that follows the import.

__version__ = "0.2.0"

if TYPE_CHECKING:
    from plantednet.errors import InputError as InputError
    from plantednet.evaluation.detection import detect as detect
    from plantednet.evaluation.prediction import predict as predict
    from plantednet.evaluation.scores import score as score
    from plantednet.experiments.runner import run as run
    from plantednet.fitting import fit as fit
    from plantednet.formats import read as read
    from plantednet.measures import measure as measure
    from plantednet.models.classic import barabasi_albert as barabasi_albert
    from plantednet.models.classic import configuration as configuration
    from plantednet.models.classic import evolutionary as evolutionary
    from plantednet.models.classic import girvan_newman as girvan_newman
    from plantednet.models.hyperbolic import gpa as gpa
    from plantednet.models.hyperbolic import npso as npso
    from plantednet.models.hyperbolic import pso as pso
    from plantednet.models.hyperbolic.attraction import soft_communities as soft_communities
    from plantednet.models.hyperbolic.streaming import edge_chunks as edge_chunks
    from plantednet.models.hyperbolic.streaming import write_shards as write_shards
    from plantednet.models.lfr import lfr as lfr
    from plantednet.models.replay import replay as replay
    from plantednet.network import Network as Network

# Names load on first use, so that the command line answers without importing NumPy.
_HOMES = {
    "InputError": "errors",
    "Network": "network",
    "barabasi_albert": "models.classic",
    "configuration": "models.classic",
    "detect": "evaluation.detection",
    "edge_chunks": "models.hyperbolic.streaming",
    "evolutionary": "models.classic",
    "fit": "fitting",
    "girvan_newman": "models.classic",
    "gpa": "models.hyperbolic",
    "lfr": "models.lfr",
    "measure": "measures",
    "npso": "models.hyperbolic",
    "predict": "evaluation.prediction",
    "pso": "models.hyperbolic",
    "read": "formats",
    "replay": "models.replay",
    "run": "experiments.runner",
    "score": "evaluation.scores",
    "soft_communities": "models.hyperbolic.attraction",
    "write_shards": "models.hyperbolic.streaming",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plantednet' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"plantednet.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
