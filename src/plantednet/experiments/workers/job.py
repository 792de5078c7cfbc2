"""A piece of work, and what identifies its result."""

from collections.abc import Callable
from dataclasses import dataclass

from plantednet.experiments.dependencies.watch import Watched
from plantednet.experiments.workers.worker import Record, Work


@dataclass(frozen=True)
class Job:
    key: str
    """Changes with anything that the result is known to depend on."""
    name: str
    work: Work
    is_method: bool
    watched: Watched | None = None
    """This and the rest are for a user's method only."""
    definition: str = ""
    slot: str = ""
    """The same for all versions of the method."""
    is_brief: bool = False
    """So brief that the next job should wait for this worker, which has the network by then."""


Finish = Callable[[Job, Record], None]
