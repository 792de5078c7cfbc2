"""Rebuilding a network from its provenance."""

from pathlib import Path
from typing import Annotated, Any

from plantednet import __version__
from plantednet.core.network import Network
from plantednet.errors import InputError, log
from plantednet.formats.folder import checksum, read_record
from plantednet.models.table import get_model
from plantednet.runtime.files import PathLike
from plantednet.runtime.options import Threads, document, option

Source = Annotated[
    PathLike | Network | dict[str, Any],
    option(
        "A generated network, its folder, its network.json or its provenance.",
        shown_as="Network, path or dict",
    ),
]


@document
def replay(source: Source, *, threads: Threads = None) -> Network:
    """Generate a network again, from the model, parameters and seed that it records.

    If this release makes a different network from the same seed, that is an error.

    >>> import plantednet as pn
    >>> first = pn.npso(100, m=3, communities=4)
    >>> bool((replay(first.provenance).edges == first.edges).all())
    True
    """
    record: dict[str, Any]
    if isinstance(source, Network):
        record = source.provenance | {"checksum": checksum(source.edges, source.n)}
    else:
        record = source if isinstance(source, dict) else read_record(Path(source))
    if not ({"model", "seed"} <= record.keys() and isinstance(record.get("parameters"), dict)):
        raise InputError(
            "No model and seed are recorded: only a generated network can be replayed."
        )
    for key in "replay_with", "versions":
        if not isinstance(record.get(key, {}), dict):
            raise InputError(f"The record is damaged: its {key} must be a table of names.")
    model = get_model(record["model"])
    parameters = record["parameters"] | record.get("replay_with", {})
    network = model.generate({**parameters, "seed": record["seed"], "threads": threads})
    made_with = record.get("versions", {})
    changed = made_with.get("generator") != model.version
    if "checksum" in record:
        different = checksum(network.edges, network.n) != record["checksum"]
    else:
        different = changed
    if different:
        raise InputError(
            f"plantednet {__version__} (generator {model.version}) gives a different network for "
            f"this seed and these parameters. The original was made with {made_with}. Install "
            "those versions to rebuild it, and check that the record has not been edited."
        )
    if changed:
        log.warning("The generator's version has changed, but it gives the same network.")
    return network
