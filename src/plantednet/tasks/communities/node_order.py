"""Which node each entry of a found label array belongs to."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from plantednet.core.communities import group_codes
from plantednet.errors import InputError
from plantednet.runtime.arrays import Array


class NamedLabels(np.ndarray[Any, Any]):
    """Labels that know their nodes' names, so that `score` joins them by node.

    The names pass to whatever keeps each entry in its place: copies, casts, pickles and arithmetic.
    Indexing may move entries, so its result has none.
    """

    names: Array | None = None

    def copy(self, *arguments: Any, **options: Any) -> Any:
        return _named_like(super().copy(*arguments, **options), self)

    def astype(self, *arguments: Any, **options: Any) -> Any:
        return _named_like(super().astype(*arguments, **options), self)

    def __copy__(self) -> Self:
        return self.copy()  # type: ignore[no-any-return]

    def __deepcopy__(self, memo: Any) -> Self:
        return self.copy()  # type: ignore[no-any-return]

    def __reduce__(self) -> tuple[Callable[..., Array], tuple[Any, ...]]:
        return _named, (np.asarray(self), self.names)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if return_scalar:
            return array[()]
        # Only a ufunc that works entry by entry gives a context.
        return _named_like(array, *context[1]) if context else array

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        result = super().__array_function__(function, types, arguments, options)
        if function is np.copy or (function is np.where and len(arguments) == 3):
            return _named_like(result, *arguments)
        return result


def _named(labels: Array, names: Array | None) -> Array:
    named = labels.view(NamedLabels)
    named.names = names
    return named


def _named_like(result: Array, *sources: Any) -> Array:
    """The result with its sources' names, if they agree on them."""
    known = [s.names for s in sources if isinstance(s, NamedLabels) and s.names is not None]
    if known and result.shape == known[0].shape:
        agreed = all(names is known[0] or np.array_equal(names, known[0]) for names in known)
        if agreed and not np.ma.isMaskedArray(result):
            return _named(result, known[0])
    return result


# A list or a plain array cannot carry names, but it can be recognised. For the hash of each result
# as groups of positions, and that of its set of nodes, this has its hashes as groups of nodes.
_results: dict[int, dict[int, set[int]]] = {}


def _scrambled(values: Array) -> Array:
    """Words whose sum is a hash of the set of values."""
    words = values.astype(np.uint64) + np.uint64(1)
    for _ in range(2):
        words *= np.uint64(0x9E3779B97F4A7C15)
        words ^= words >> np.uint64(32)
    return words


def _hashes_by_node(labels: Array, names: Array | None) -> tuple[int, int]:
    """Of the set of nodes, and of the set of groups. Neither depends on the order of the nodes."""
    n = len(labels)
    ids = np.arange(n) if names is None else np.fromiter(map(hash, names.tolist()), np.int64, n)
    nodes, codes = _scrambled(ids), group_codes(labels)
    groups = np.zeros(codes.max(initial=-1) + 1, np.uint64)
    np.add.at(groups, codes, nodes)
    return int(nodes.sum()), int(_scrambled(groups).sum())


def _hash_by_position(labels: Array) -> int:
    """The same however the groups are numbered."""
    return _hashes_by_node(labels, None)[1]


def in_order_of(names: Array | None, labels: Array) -> Array:
    """A method's labels for nodes of these names, ready to be handed to the user."""
    nodes, groups = _hashes_by_node(labels, names)
    by_position = groups if names is None else _hash_by_position(labels)
    _results.setdefault(by_position, {}).setdefault(nodes, set()).add(groups)
    return labels if names is None else _named(labels, names)


def refuse_misreading(labels: Array, names: Array | None) -> None:
    """Refuse to give these names, or 0 to n − 1, to a result that had them in another order."""
    if readings := _results and _results.get(_hash_by_position(labels)):
        nodes, groups = _hashes_by_node(labels, names)
        if nodes in readings and groups not in readings[nodes]:
            raise InputError(
                "These labels equal a result of detect on a graph whose nodes are in another order "
                "than on the other side, and they do not carry their nodes' names. Pass a mapping: "
                "dict(zip(graph, labels)), or dict(enumerate(labels)) if entry i is for node i."
            )
