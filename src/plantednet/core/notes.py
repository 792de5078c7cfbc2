"""Notes on what was merged, dropped or ignored."""

import unicodedata
from collections import Counter
from dataclasses import replace

from plantednet.core.fields import AnyNetwork
from plantednet.errors import log
from plantednet.runtime.arrays import Array


def with_notes(network: AnyNetwork, *notes: str) -> AnyNetwork:
    """The network, with what was done to its source recorded and told to the user."""
    for note in notes:
        log.warning(note)
    earlier = network.provenance.get("notes", [])
    return replace(network, provenance={**network.provenance, "notes": [*earlier, *notes]})


def look_alike_notes(texts: Array, what: str) -> list[str]:
    """A note if some distinct texts differ only in case, Unicode form or a final full stop."""
    looks = [unicodedata.normalize("NFKC", str(t)).lower().rstrip(".") for t in texts.tolist()]
    if len(set(looks)) == len(looks):
        return []
    counts = Counter(looks)
    alike = [text for text, look in zip(texts.tolist(), looks, strict=True) if counts[look] > 1]
    return [f"Kept apart {len(alike)} {what} that look alike, such as {alike[0]!r}."]
