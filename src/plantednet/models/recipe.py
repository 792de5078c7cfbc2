"""What a model makes of its options before any network is generated."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from plantednet.core.network import Network


@dataclass(frozen=True)
class Recipe:
    """A checked request for a network.

    Parameters
    ----------
    build : callable
        Makes the network from a seed and a number of threads. Only the seed may change it.
    resolved : dict, optional
        The options whose values in effect differ from those given, such as computed defaults.
    memory : float, default 0
        Peak bytes. A request that the machine cannot hold is refused.
    has_communities : bool, default True
        Whether the network has planted communities.
    overlapping : bool, default False
        Whether a node may be in several of them.
    remedy : str, default ''
        A clause that says what else to do if the memory is too small.
    parameters : dict, optional
        All options in effect, as plain data. `Model.plan` fills it in.
    trial_run : callable, optional
        For a `build` that may refuse a seed: a shorter search that succeeds only if `build` does.
    extra_work : float, default 0
        The cost of building that `memory` does not reflect, in bytes handled.
    """

    build: Callable[[int, int], Network]
    resolved: dict[str, Any] = field(default_factory=dict)
    memory: float = 0
    has_communities: bool = True
    overlapping: bool = False
    remedy: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    trial_run: Callable[[int], object] | None = None
    extra_work: float = 0

    @property
    def work(self) -> float:
        """A rough cost of building, in bytes handled."""
        return max(1, self.memory + self.extra_work)
