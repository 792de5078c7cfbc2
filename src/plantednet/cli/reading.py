"""The reader's options, which every command that reads a network takes."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import plantednet as pn

if TYPE_CHECKING:
    from plantednet.core.network import Network

Header = Annotated[bool | None, Option(help="Whether an edge list has a header, if in doubt.")]
_DIRECTED = "Keep or drop a file's direction. By default only plantednet's own files keep it."


@dataclass(frozen=True)
class NetworkFile:
    """The arguments of `read`, as the command line takes them."""

    path: Annotated[Path, Argument(metavar="NETWORK", help="A network folder or file.")]
    labels: Annotated[str | None, Option(help="A file of communities, or a node attribute.")] = None
    directed: Annotated[bool | None, Option("--directed/--undirected", help=_DIRECTED)] = None
    header: Header = None

    def read(self) -> "Network":
        return pn.read(**asdict(self))


def reads_network(command: Callable[..., None]) -> Callable[..., None]:
    """Spread the command's first parameter, a `NetworkFile`, into an argument and options."""
    reader = inspect.signature(NetworkFile).parameters
    path, *options = reader.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command, assigned=("__module__", "__name__", "__doc__"))
    def spread(**given: Any) -> None:
        command(NetworkFile(**{name: given.pop(name) for name in reader}), **given)

    parameters = [path, *own, *options]
    spread.__dict__["__signature__"] = inspect.Signature(parameters)
    spread.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return spread
