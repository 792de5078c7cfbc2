"""Notes on what was merged, dropped or ignored."""

from dataclasses import replace

from plantednet.core.fields import AnyNetwork
from plantednet.errors import log


def with_notes(network: AnyNetwork, *notes: str) -> AnyNetwork:
    """The network, with what was done to its source recorded and told to the user."""
    for note in notes:
        log.warning(note)
    earlier = network.provenance.get("notes", [])
    return replace(network, provenance={**network.provenance, "notes": [*earlier, *notes]})
