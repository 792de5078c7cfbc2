"""Parameters in, Network out. One table of models serves Python, commands and experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plantednet.errors import look_up

if TYPE_CHECKING:
    from plantednet.models.definition import Model

# Each model's module, summary and example flags. A module loads only when its model is used.
MODELS = {
    "npso": (
        "hyperbolic",
        "Hyperbolic network with planted communities.",
        "--n 1000 --m 10 --communities 8 --temperature 0.3",
    ),
    "pso": (
        "hyperbolic",
        "Hyperbolic network with uniform angles and no communities.",
        "--n 1000 --m 10",
    ),
}


def get_model(name: object) -> "Model[Any]":
    name = name.replace("-", "_") if isinstance(name, str) else name
    module = look_up("model", name, MODELS)[0]
    return getattr(import_module(f"plantednet.models.{module}"), str(name)).model  # type: ignore[no-any-return]
