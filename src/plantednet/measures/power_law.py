"""The discrete power-law fit of Clauset, Shalizi and Newman (2009)."""

import math

import numpy as np

from plantednet.kernels.jit import kernel, subroutine
from plantednet.measures.context import Estimate, MeasureContext, UndefinedError, share
from plantednet.runtime.arrays import Array
from plantednet.runtime.seeds import stream

_SAMPLES = 1000
# Candidates compete with exponents up to this, as in the authors' tool. Otherwise the last two or
# three degrees would often win, with a meaningless exponent.
_STEEPEST = 10.0
_BERNOULLI = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160)


@subroutine
def _tail_sums(exponent: float, first: float, unit: float) -> tuple[float, float]:
    """Σ (k/unit)^−a and Σ ln(k/unit)·(k/unit)^−a over k ≥ first, by Euler and Maclaurin."""
    total, logged, k = 0.0, 0.0, first
    while True:
        log = math.log(k / unit)
        term = math.exp(-exponent * log)
        if k >= 12 + 2 * exponent or term <= 1e-20 * total:
            break
        total, logged, k = total + term, logged + log * term, k + 1
    factor, slope = k / (exponent - 1) + 0.5, -k / (exponent - 1) ** 2
    rising, harmonic = exponent / k, 1 / exponent
    for i in range(len(_BERNOULLI)):
        factor += _BERNOULLI[i] * rising
        slope += _BERNOULLI[i] * rising * harmonic
        rising *= (exponent + 2 * i + 1) * (exponent + 2 * i + 2) / (k * k)
        harmonic += 1 / (exponent + 2 * i + 1) + 1 / (exponent + 2 * i + 2)
    return total + term * factor, logged + term * (log * factor - slope)


@subroutine
def _residual(exponent: float, least: float, mean_log: float) -> float:
    total, logged = _tail_sums(exponent, least, least)
    return math.log(total / logged * mean_log)


@subroutine
def _maximum_likelihood(least: float, mean_log: float) -> float:
    """The exponent at which the law's mean of ln(k/least) is the sample's.

    The continuous law's answer is an upper bound, from which false position closes in.
    """
    high = min(1 + 1 / mean_log, 1 + 40 * least)
    low = 1 + (high - 1) / 64
    low_residual, high_residual = _residual(low, least, mean_log), _residual(high, least, mean_log)
    for _ in range(200):
        guess = (low * high_residual - high * low_residual) / (high_residual - low_residual)
        residual = _residual(guess, least, mean_log)
        if abs(residual) < 1e-12:
            break
        if residual * high_residual < 0:
            low, low_residual = high, high_residual
        else:
            low_residual /= 2
        high, high_residual = guess, residual
    return guess


@kernel
def _fit(values: Array, counts: Array) -> tuple[float, int, float]:
    """The exponent, x_min and Kolmogorov–Smirnov distance, from the distinct degrees' counts."""
    best, size, log_sum = (math.nan, 0, math.inf), counts[-1], counts[-1] * math.log(values[-1])
    for start in range(len(values) - 2, -1, -1):
        least = float(values[start])
        size, log_sum = size + counts[start], log_sum + counts[start] * math.log(least)
        exponent = _maximum_likelihood(least, log_sum / size - math.log(least))
        tried = min(exponent, _STEEPEST)
        whole, distance, left = _tail_sums(tried, least, least)[0], 0.0, size
        for i in range(start, len(values)):
            # The sample's tail is a staircase, so the gap is widest just at or after a value.
            fitted = _tail_sums(tried, float(values[i]), least)[0] / whole
            distance = max(distance, abs(left / size - fitted))
            left -= counts[i]
            fitted -= (values[i] / least) ** -tried / whole
            distance = max(distance, abs(left / size - fitted))
            if distance > best[2]:
                break
        if distance <= best[2]:
            best = exponent, values[start], distance
    return best


def fit_counts(counts: Array) -> tuple[float, int, float]:
    """`counts[k]` is the number of nodes of degree k. Those of degree 0 are ignored."""
    values = np.flatnonzero(counts[1:]) + 1
    if len(values) < 2:
        raise UndefinedError("there are fewer than two different positive degrees")
    return _fit(values, counts[values])


def powerlaw_exponent(context: MeasureContext) -> float:
    return fit_counts(np.bincount(context.degrees))[0]


def powerlaw_seconds(context: MeasureContext) -> float:
    return 2e-6 * (context.repeats or _SAMPLES) * (100 + int(context.degrees.max(initial=0)))


def powerlaw_p(context: MeasureContext) -> Estimate:
    """The share of samples from the fitted law that their own fit matches no better."""
    from scipy.special import zeta  # It takes longer to import than all the measures.

    counts = np.bincount(context.degrees)
    exponent, least, distance = fit_counts(counts)
    exponent, top = min(exponent, _STEEPEST), 20 * (len(counts) - 1)
    tail = np.arange(least, top + 1.0) ** -exponent / zeta(exponent, least) * counts[least:].sum()
    total = counts[1:].sum()
    # The last class takes what is left, so it stands for all degrees above `top`.
    chances = np.concatenate([[0], counts[1:least], tail * (1 - 1e-12), [0]]) / total

    def worse(repeat: int) -> bool:
        sample = stream(context.seed, "powerlaw_p", repeat).multinomial(total, chances)
        return bool(np.count_nonzero(sample) > 1) and fit_counts(sample)[2] >= distance

    return share(context.repeat(worse, _SAMPLES))
