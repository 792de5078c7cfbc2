"""The distributions that nPSO draws its angles from."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from plantednet.errors import InputError, unknown
from plantednet.models.checks import numbers, refuse_unused
from plantednet.runtime.arrays import Array
from plantednet.runtime.machine import spans, thread_map
from plantednet.runtime.seeds import digest, stream

TURN = 2 * math.pi
NAMED = ("gaussian", "random-proportions", "gaussian-gamma")
MAX_COMMUNITIES = 10**7
_CHUNK = 2**16

Draw = Callable[[np.random.Generator, int], Array]


@dataclass(frozen=True)
class Mixture:
    centres: Array
    realise: Callable[[np.random.Generator], tuple[Draw, dict[str, Any]]]
    """Makes the choices that hold for a whole network; gives a drawing function and a record."""
    parameters: dict[str, Any]
    replayable: bool = True


def wrapped(angles: Array, out: Array | None = None) -> Array:
    """The same directions in [0, 2π). Angles that are there already keep their value."""
    from plantednet.models.hyperbolic.sampler.kernels import wrap_angles

    out = np.empty(len(angles)) if out is None else out
    wrap_angles(angles, out)
    return out


def draw_angles(draw: Draw, n: int, seed: int, threads: int) -> Array:
    angles = np.empty(n)

    def fill(span: tuple[int, int]) -> None:
        start, stop = span
        wrapped(draw(stream(seed, "angles", start), stop - start), angles[start:stop])

    thread_map(fill, spans(n, _CHUNK), threads)
    return angles


def uniform(rng: np.random.Generator, size: int) -> Array:
    return rng.random(size) * TURN


def resolve(
    mixture: Any, communities: int | None, centres: Any, proportions: Any, spread: Any
) -> Mixture:
    """Check the options that describe a mixture against each other."""
    spread = spread.tolist() if isinstance(spread, np.ndarray) else spread
    if isinstance(mixture, str):
        if mixture not in NAMED:
            raise unknown("mixture", mixture, NAMED)
        return _named(mixture, communities, centres, proportions, spread)
    refuse_unused("your own mixture", spread=spread)
    if not isinstance(mixture, list | tuple | np.ndarray) or len(mixture) == 0:
        raise InputError(
            f"mixture={mixture!r:.60}: give one of {', '.join(NAMED)}, a list of SciPy "
            "distributions, or a list of densities together with centres."
        )
    if isinstance(mixture[0], Real):
        if centres is None or proportions is not None:
            raise InputError("A tabulated density needs centres, and takes no proportions.")
        return _tabulated(_shares("mixture", mixture, None), _centres(centres, communities))
    if communities not in (None, len(mixture)):
        raise InputError(f"communities={communities}, but the mixture has {len(mixture)} parts.")
    return _own(list(mixture), centres, proportions)


def _centres(centres: Any, count: int | None) -> Array:
    result = wrapped(numbers("centres", centres, length=count))
    if len(np.unique(result)) < len(result):
        raise InputError("Two centres are at the same angle. Give each community its own.")
    return result


def _shares(name: str, values: Any, count: int | None) -> Array:
    weights = numbers(name, values, length=count, low=0)
    if not weights.any():
        raise InputError(f"Every value of {name} is 0. At least one must be positive.")
    return weights


def _choose(rng: np.random.Generator, count: int, weights: Array | None, size: int) -> Array:
    if weights is None:
        return rng.integers(count, size=size)
    scaled = weights / weights.max()
    return rng.choice(count, size, p=scaled / scaled.sum())


def _named(name: str, count: int | None, centres: Any, proportions: Any, spread: Any) -> Mixture:
    lists = [v for v in (centres, proportions, spread) if isinstance(v, list | tuple | np.ndarray)]
    count = count or (max(1, len(lists[0])) if lists else 4)
    means = np.arange(count) * (TURN / count) if centres is None else _centres(centres, count)
    weights = None if proportions is None else _shares("proportions", proportions, count)
    if weights is not None and name == "random-proportions":
        raise InputError("random-proportions draws the proportions. Use gaussian to give them.")
    if spread is None:
        sigma = np.full(count, TURN / count / 6)
    else:
        each = [spread] * count if isinstance(spread, Real) else spread
        sigma = numbers("spread", each, length=count, low=1e-12, high=1000)
    # The paper's Gamma parts have shape 2 and scale 1/C. A given spread is their sd instead.
    scale = np.full(count, 1 / count) if spread is None else sigma / math.sqrt(2)

    varies = np.ptp(sigma) > 0

    def realise(rng: np.random.Generator) -> tuple[Draw, dict[str, Any]]:
        shares, skew, record = weights, None, {}
        if name == "random-proportions":
            shares = 1 - rng.random(count)
            record["proportions"] = (shares / shares.sum()).tolist()
        if name == "gaussian-gamma":
            is_gamma = rng.permutation(np.repeat([0, 1], (count + 1) // 2))[:count]
            skew = is_gamma * rng.choice([-1, 1], count)
            record["skew"] = skew.tolist()

        def draw(rng: np.random.Generator, size: int) -> Array:
            part = _choose(rng, count, shares, size)
            offset = rng.standard_normal(size)
            offset *= sigma.take(part) if varies else sigma[0]
            if skew is not None:
                skewed = np.flatnonzero(skew[part])
                offset[skewed] = (rng.gamma(2, size=len(skewed)) - 2) * (skew * scale)[part[skewed]]
            offset += means.take(part)
            return offset

        return draw, record

    parameters = {
        "communities": count,
        "centres": None if centres is None else means,
        "proportions": weights,
        "spread": None if spread is None else float(spread) if isinstance(spread, Real) else sigma,
    }
    return Mixture(means, realise, parameters)


def _tabulated(density: Array, centres: Array) -> Mixture:
    def draw(rng: np.random.Generator, size: int) -> Array:
        bins = _choose(rng, len(density), density, size)
        return (bins + rng.random(size)) * (TURN / len(density))

    parameters = {"mixture": density, "centres": centres, "communities": len(centres)}
    return Mixture(centres, lambda _: (draw, {}), parameters)


def _own(given: list[Any], centres: Any, proportions: Any) -> Mixture:
    parts = [_distribution(part) for part in given]
    weights = None if proportions is None else _shares("proportions", proportions, len(parts))
    if centres is None:
        centres = [float(part.mean()) for part in parts]
        if not np.isfinite(centres).all():
            raise InputError("A distribution has no mean. Check its parameters, or give centres.")
    means = _centres(centres, len(parts))

    def draw(rng: np.random.Generator, size: int) -> Array:
        chosen = _choose(rng, len(parts), weights, size)
        counts = np.bincount(chosen, minlength=len(parts)).tolist()
        angles = np.empty(size)
        angles[np.argsort(chosen, kind="stable")] = np.concatenate(
            [_sample(part, count, rng) for part, count in zip(parts, counts, strict=True)]
        )
        return numbers("A sample of the mixture", angles)

    described = [_describe(part) for part in parts]
    parameters = {
        "mixture": [text or _identify(part) for text, part in zip(described, parts, strict=True)],
        "communities": len(parts),
        "centres": means,
        "proportions": weights,
    }
    return Mixture(means, lambda _: (draw, {}), parameters, replayable=all(described))


def _sample(part: Any, size: int, rng: np.random.Generator) -> Any:
    return (
        part.rvs(size=size, random_state=rng)
        if hasattr(part, "rvs")
        else part.sample(size, rng=rng)
    )


def _identify(part: Any) -> str:
    """A name for a distribution that has no plain form. Its repr may hold a memory address."""
    return (
        f"{type(part).__name__} {digest(_sample(part, 8, np.random.default_rng(0)).tolist())[:12]}"
    )


def _distribution(part: Any) -> Any:
    """A SciPy distribution, from itself or from {"distribution": name, parameter: value, ...}."""
    from scipy import stats

    try:
        if isinstance(part, dict):
            options = dict(part)
            family = getattr(stats, str(options.pop("distribution", "")), None)
            if not isinstance(family, stats.rv_continuous):
                raise TypeError("'distribution' must name a continuous one in scipy.stats")
            part = family(**options)
        _sample(part, 1, np.random.default_rng(0))
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"The mixture's part {part!r:.80} cannot be sampled: {error}") from None
    return part


def _describe(part: Any) -> dict[str, Any] | None:
    """The plain form that `_distribution` reads, if there is one."""
    from scipy import stats

    if not hasattr(part, "pdf") or not hasattr(part, "dist"):
        return None
    if type(vars(stats).get(part.dist.name)) is not type(part.dist):
        return None
    family = part.dist
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    values = dict(zip(names, part.args, strict=False)) | part.kwds
    return {"distribution": family.name} | {name: float(value) for name, value in values.items()}


def nearest_centre(angles: Array, centres: Array, threads: int) -> Array:
    from plantednet.models.hyperbolic.sampler.kernels import label_by_sector

    order = np.argsort(centres)
    # Two more centres, a turn away, let the first and the last sector wrap round.
    ring = np.concatenate([centres[order[-1:]] - TURN, centres[order], centres[order[:1]] + TURN])
    ends = np.append((ring[:-1] + ring[1:]) / 2, np.inf)
    owners = np.concatenate([order[-1:], order, order[:1]])
    bins = 1024 + 8 * len(centres)
    guide = np.searchsorted(ends, (np.arange(bins + 1) - 0.01) * (TURN / bins))
    labels = np.empty(len(angles), np.int32)

    def fill(span: tuple[int, int]) -> None:
        label_by_sector(angles[slice(*span)], ends, owners, guide, labels[slice(*span)])

    thread_map(fill, spans(len(angles), 4 * _CHUNK), threads)
    return labels
