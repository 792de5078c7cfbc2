"""Seeds, and independent random streams derived from them."""

import hashlib
import json
import secrets
from numbers import Integral

import numpy as np

from plantednet.errors import InputError

_JSON = json.JSONEncoder(sort_keys=True, default=int)


def resolve_seed(seed: int | None) -> int:
    """The given seed, or a fresh one short enough to survive a spreadsheet."""
    if seed is None:
        return secrets.randbits(48)
    if isinstance(seed, bool) or not isinstance(seed, Integral) or not 0 <= int(seed) < 2**63:
        raise InputError(f"seed={seed!r}: it must be a whole number from 0 to 2**63 - 1.")
    return int(seed)


def digest(*parts: object) -> str:
    """A stable hash of plain data."""
    return hashlib.sha256(_JSON.encode(parts).encode()).hexdigest()[:32]


def derive_seed(*parts: object) -> int:
    return int(digest(*parts)[:12], 16)


def stream(seed: int, *purpose: object) -> np.random.Generator:
    """A generator that depends on the seed and the purpose alone, never on what ran before."""
    return np.random.Generator(np.random.SFC64(int(digest(seed, *purpose), 16)))
