"""The options that several models have."""

from collections.abc import Sequence
from typing import Annotated

from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import MAX_NODES
from plantednet.runtime.options import Note, option

Floats = Sequence[float] | Array
Integers = Sequence[int] | Array


def list_option(help: str, items: str = "float", symbol: str = "") -> Note:
    """Describe an optional list of numbers. In an experiment it is one value, and not an axis."""
    return option(help, symbol=symbol, depth=1, shown_as=f"list of {items} or None")


Size = Annotated[int, option("The number of nodes.", ge=2, le=MAX_NODES)]
OptionalSize = Annotated[
    int | None, option("The number of nodes, unless other options fix it.", ge=2, le=MAX_NODES)
]
Mixing = Annotated[
    float, option("The share of a node's links that leave its community.", symbol="μ", ge=0, le=1)
]
MeanDegree = Annotated[
    float | None, option("The mean degree: 20 by default, if that fits.", symbol="⟨k⟩", ge=1)
]
MaxDegree = Annotated[
    int | None,
    option("The largest degree: 3 × mean_degree by default, if that fits.", symbol="k_max", ge=1),
]
DegreeExponent = Annotated[
    float | None,
    option("The exponent of the degrees' power law: 3 by default.", symbol="γ", ge=0, le=20),
]
Degrees = Annotated[
    Integers | None, list_option("Each node's degree, in place of a power law.", "int")
]
