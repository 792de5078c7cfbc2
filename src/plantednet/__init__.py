"""Networks with planted communities, their measures, and rankings of methods on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import plantednet.runtime.forks  # noqa: F401  It must see any fork that follows the import.

__version__ = "0.2.0"

if TYPE_CHECKING:
    from plantednet.core.network import Network as Network
    from plantednet.errors import InputError as InputError
    from plantednet.experiments.runner import run as run
    from plantednet.fitting.twin import fit as fit
    from plantednet.formats.reading import read as read
    from plantednet.measures.measuring import measure as measure
    from plantednet.models.classic import barabasi_albert as barabasi_albert
    from plantednet.models.classic import configuration as configuration
    from plantednet.models.classic import evolutionary as evolutionary
    from plantednet.models.classic import girvan_newman as girvan_newman
    from plantednet.models.hyperbolic.angles.attraction import soft_communities as soft_communities
    from plantednet.models.hyperbolic.model import gpa as gpa
    from plantednet.models.hyperbolic.model import npso as npso
    from plantednet.models.hyperbolic.model import pso as pso
    from plantednet.models.streaming import edge_chunks as edge_chunks
    from plantednet.models.streaming import write_shards as write_shards
    from plantednet.models.lfr.model import lfr as lfr
    from plantednet.models.replay import replay as replay
    from plantednet.tasks.communities.detection import detect as detect
    from plantednet.tasks.communities.scores import score as score
    from plantednet.tasks.links.prediction import predict as predict

# Names load on first use, so that the command line answers without importing NumPy.
_HOMES = {
    "InputError": "errors",
    "Network": "core.network",
    "barabasi_albert": "models.classic",
    "configuration": "models.classic",
    "detect": "tasks.communities.detection",
    "edge_chunks": "models.streaming",
    "evolutionary": "models.classic",
    "fit": "fitting.twin",
    "girvan_newman": "models.classic",
    "gpa": "models.hyperbolic.model",
    "lfr": "models.lfr.model",
    "measure": "measures.measuring",
    "npso": "models.hyperbolic.model",
    "predict": "tasks.links.prediction",
    "pso": "models.hyperbolic.model",
    "read": "formats.reading",
    "replay": "models.replay",
    "run": "experiments.runner",
    "score": "tasks.communities.scores",
    "soft_communities": "models.hyperbolic.angles.attraction",
    "write_shards": "models.streaming",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'plantednet' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"plantednet.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
