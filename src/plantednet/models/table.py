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
    "gpa": (
        "hyperbolic",
        "Hyperbolic network whose angles attract newcomers.",
        "--n 1000 --attractiveness 0.1",
    ),
    "lfr": (
        "lfr",
        "LFR communities on a CM, BA, EV or given base network.",
        "--n 5000 --mixing 0.3 --base ba --m 15",
    ),
    "girvan_newman": ("classic", "Equal groups with independent links.", "--mixing 0.25"),
    "configuration": (
        "classic",
        "Random simple graph with power-law or given degrees.",
        "--n 1000 --mean-degree 10",
    ),
    "barabasi_albert": ("classic", "Preferential attachment.", "--n 1000 --m 5"),
    "evolutionary": ("classic", "Attachment by payoff in a prisoner's dilemma.", "--n 1000 --m 5"),
}


def get_model(name: object) -> "Model[Any]":
    name = name.replace("-", "_") if isinstance(name, str) else name
    module = look_up("model", name, MODELS)[0]
    return getattr(
        import_module(
            f"plantednet.models.{module}"
            + {"hyperbolic": ".family", "lfr": ".model"}.get(module, "")
        ),
        str(name),
    ).model  # type: ignore[no-any-return]
