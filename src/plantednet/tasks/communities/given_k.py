"""The option of the methods that may be told how many communities there are."""

from plantednet.errors import InputError


def require_k_within(n: int, k: int, name: str) -> None:
    if k > n:
        raise InputError(
            f"{name} cannot find k={k} communities among {n} nodes. Use k={n} or less."
        )
