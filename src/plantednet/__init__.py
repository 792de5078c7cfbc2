"""Networks with planted communities, their measures, and rankings of methods on them."""

from typing import TYPE_CHECKING

import plantednet.runtime.forks  # noqa: F401  It must see any fork that follows the import.

__version__ = "0.2.0"

if TYPE_CHECKING:
    from plantednet.core.network import Network as Network
    from plantednet.errors import InputError as InputError
    from plantednet.fitting.twin import fit as fit
    from plantednet.formats.reading import read as read
    from plantednet.measures.measuring import measure as measure
    from plantednet.models.hyperbolic.angles.attraction import soft_communities as soft_communities
    from plantednet.models.replay import replay as replay
    from plantednet.models.shards import write_shards as write_shards
    from plantednet.models.streaming import edge_chunks as edge_chunks
    from plantednet.models.table import *  # noqa: F403
    from plantednet.studies.exporting import export as export
    from plantednet.studies.running import run as run
    from plantednet.studies.stored import results as results
    from plantednet.tasks.communities.detection import detect as detect
    from plantednet.tasks.communities.scores import score as score
    from plantednet.tasks.links.prediction import predict as predict
else:
    from plantednet.public import look_up as __getattr__  # noqa: F401
    from plantednet.public import names as __dir__  # noqa: F401
