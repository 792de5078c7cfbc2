"""Notes on what was merged, dropped or ignored."""

from dataclasses import replace

from plantednet.core.network import Network
from plantednet.errors import log


def with_notes(network: Network, *notes: str) -> Network:
    """The network, with what was done to its source recorded and told to the user."""
    for note in notes:
        log.warning(note)
    earlier = network.provenance.get("notes", [])
    return replace(network, provenance={**network.provenance, "notes": [*earlier, *notes]})
