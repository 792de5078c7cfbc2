"""The public names. Each loads on first use, so that the command line starts without NumPy."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Network": "core.network",
    "detect": "tasks.communities.detection",
    "edge_chunks": "models.streaming",
    "export": "studies.exporting",
    "fit": "fitting.twin",
    "measure": "measures.measuring",
    "predict": "tasks.links.prediction",
    "read": "formats.reading",
    "replay": "models.replay",
    "results": "studies.stored",
    "run": "studies.running",
    "score": "tasks.communities.scores",
    "soft_communities": "models.hyperbolic.angles.attraction",
    "write_shards": "models.shards",
}


def _models() -> Any:
    return import_module("plantednet.models.table").MODELS


def names() -> list[str]:
    return sorted([*_HOMES, *_models()])


def look_up(name: str) -> Any:
    if name == "__all__":
        return names()
    if name in _HOMES:
        return getattr(import_module(f"plantednet.{_HOMES[name]}"), name)
    # Python also asks here for a submodule that it has yet to import.
    could_be_model = name.isidentifier() and name[0] != "_" and not find_spec(f"plantednet.{name}")
    if could_be_model and name in _models():
        return _models()[name].call
    raise AttributeError(f"module 'plantednet' has no attribute {name!r}")
