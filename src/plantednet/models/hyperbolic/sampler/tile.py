"""The state of one tile: 16 new nodes, close in age and angle, that race side by side.

Node t links to the m older nodes j with the smallest keys T·ln(E_j / p(t, j)), where the E_j are
standard exponentials. Keys are built from the *excess* (h − R)/2, which is the key itself at T=0.
For T ≥ 1 the excess is h/2T, and it enters the key as if T were 1.
"""

import math
from typing import NamedTuple

import numpy as np

from plantednet.kernels.jit import inlined, subroutine
from plantednet.kernels.lane_math import exp, half_sine, log, separation
from plantednet.kernels.lanes import (
    DOUBLE,
    WIDTH,
    Lanes,
    absolute,
    convert,
    count_true,
    fma,
    lane_numbers,
    load,
    load_double,
    maximum,
    minimum,
    prefetch,
    square_root,
    store,
    where,
)
from plantednet.runtime.arrays import Array

NO_KEY = 1e30
UNBORN = 2**31 - 2  # A node that is older than none, and so never a target.
# A bound on the float32 rounding error of a difference of two excesses.
ROUNDING = 6e-5
BATCH = 64


class Parameters(NamedTuple):
    """The model's parameters, in the form that the kernels use."""

    m: float
    slots: int  # m, rounded up
    beta: float
    capped_temperature: float  # T, but at most 1
    stretch: float  # T, but at least 1: the factor on all radii
    radius_constant: float  # ln(2T / (m sin πT)), the part of equation (2) without t


class Bands(NamedTuple):
    """The nodes, cut into at most 16 ranges of age that are each sorted by angle."""

    starts: Array
    angles: Array
    nodes: Array
    oldest_term: Array  # β·ln(birth time) of each band's oldest node


class Tile(NamedTuple):
    # One entry for each lane.
    nodes: Array  # 0 in a lane that has nothing to choose
    angles: Array
    log_times: Array
    quotas: Array  # the links that the node makes: m, or the whole numbers around it in turn
    rows: Array  # of its first link, when all links are in order of birth
    shifts: Array  # the part of the excess that depends on the new node alone
    # One entry for each band: the window of candidates, as positions that may run past the ends.
    low: Array
    high: Array
    reach: Array
    cursors: Array  # a position that is not past the tile
    # Candidates that wait to be raced.
    runs: Array  # first index and length, in turn
    waiting_angles: Array
    waiting_nodes: Array
    # A batch of candidates, with 16 entries for each. It is worked on in several short loops,
    # because a processor overlaps the turns of those, and not those of one long loop.
    batch_nodes: Array
    batch_ages: Array  # β·ln(birth time)
    batch_sines: Array  # sin(Δθ/2)
    batch_values: Array  # the excess, then the key
    batch_draws: Array
    random: Array
    # The best so far: (slots + 1) × 16 keys in rising order, as sortable bits, and their nodes.
    best_keys: Array
    targets: Array
    distances: Array  # of one lane's targets, while a tie is settled


@inlined
def log_time(nodes: Lanes) -> Lanes:
    return log(convert(nodes + 1, np.float32))


@inlined
def shift_of(params: Parameters, log_times: Lanes) -> Lanes:
    """excess − [ln sin(Δθ/2) / stretch + β ln j], unless Δθ is as small as e^−r′."""
    fading = 1.0 - params.beta
    if params.capped_temperature == 1.0:
        return log_times * (1.0 + fading)
    x = log_times * fading
    # (1 − e^−x) / x cancels as γ approaches 2, where its series does not.
    tail = 1 / 120 + x * (-1 / 720 + x * (1 / 5040))
    series = 1.0 + x * (-1 / 2 + x * (1 / 6 + x * (-1 / 24 + x * tail)))
    ratio = where(x < 0.4, series, (1.0 - exp(0.0 - x)) / x)
    return x + log(ratio * log_times) + params.radius_constant


@inlined
def _log_chord_collinear(sine: Lanes, new_radius: Lanes, old_radius: Lanes) -> Lanes:
    """(h − r − r')/2 in full, which is ln sin(Δθ/2) unless the angle is as small as e^−r'."""
    u = exp(maximum(0.0 - new_radius, -42.0))
    v = exp(maximum(0.0 - old_radius, -42.0))
    across = (1.0 - u * u) * (1.0 - v * v) * sine * sine
    chord = square_root((v - u) * (v - u) + across) + square_root((v + u) * (v + u) + across)
    return where(sine > 0.0, log(chord * 0.5), 0.0 - old_radius)


@inlined
def sine_between(a: Lanes, b: Lanes) -> Lanes:
    return half_sine(convert(separation(a, b), np.float32))


@inlined
def sines_to_excesses(params: Parameters, tile: Tile, size: int) -> None:
    """For the batch. A candidate that is not yet born gets NO_KEY."""
    new_nodes, shifts, new_logs = load(tile.nodes, 0), load(tile.shifts, 0), load(tile.log_times, 0)
    faded, scale = new_logs * (1.0 - params.beta), 2.0 * params.stretch
    for start in range(0, size * WIDTH, DOUBLE):
        store(tile.batch_values, start, log(load_double(tile.batch_sines, start)))
    for start in range(0, size * WIDTH, WIDTH):
        log_chord, age_term = load(tile.batch_values, start), load(tile.batch_ages, start)
        born, old_radius = load(tile.batch_nodes, start) < new_nodes, (age_term + faded) * scale
        if count_true(born & (log_chord + minimum(old_radius, 50.0) < 8.5)):
            sine = load(tile.batch_sines, start)
            log_chord = _log_chord_collinear(sine, new_logs * scale, old_radius)
        excess = fma(log_chord, 1.0 / params.stretch, age_term + shifts)
        store(tile.batch_values, start, where(born, excess, NO_KEY))


@inlined
def excesses_to_keys(params: Parameters, tile: Tile, size: int) -> None:
    """T·ln(draw / p) for the batch, arranged so that no weight underflows however low T is."""
    for start in range(0, size * WIDTH if params.capped_temperature < 1.0 else 0, DOUBLE):
        logistic = 1.0 + exp(
            absolute(load_double(tile.batch_values, start)) * (-1.0 / params.capped_temperature)
        )
        store(tile.batch_draws, start, load_double(tile.batch_draws, start) * logistic)
    for start in range(0, size * WIDTH, DOUBLE):
        excess, chance = (
            load_double(tile.batch_values, start),
            log(load_double(tile.batch_draws, start)),
        )
        store(
            tile.batch_values, start, fma(chance, params.capped_temperature, maximum(excess, 0.0))
        )


@inlined
def wrap(position: int, size: int) -> int:
    return position + size * ((position < 0) - (position >= size))


@inlined
def take_nodes(params: Parameters, bands: Bands, tile: Tile, first: int, stop: int) -> None:
    """Fill the lanes from these indices."""
    real = lane_numbers() < stop - first
    nodes = where(real, load(bands.nodes, first), bands.nodes[first])
    store(tile.angles, 0, where(real, load(bands.angles, first), bands.angles[stop - 1]))
    store(tile.nodes, 0, where(real & (nodes > params.slots), nodes, 0))
    store(tile.log_times, 0, log_time(nodes))
    older = convert(load(tile.nodes, 0), np.float64)
    before, after = (
        convert(older * params.m, np.int64),
        convert((older + 1.0) * params.m, np.int64),
    )
    clique = params.slots + 1
    store(tile.rows, 0, before + (params.slots * clique // 2 - int(clique * params.m)))
    store(tile.quotas, 0, where(older > 0.0, after - before, 0))


@inlined
def prefetch_rows(params: Parameters, tile: Tile, edges: Array) -> None:
    for lane in range(WIDTH):
        row = tile.rows[lane]
        prefetch(edges, 2 * row)
        prefetch(edges, 2 * (row + params.slots) - 1)


@inlined
def write_links(tile: Tile, edges: Array, by_birth: bool, written: int) -> int:
    """Write to the nodes' rows in the whole network, or else after the `written` first rows."""
    pairs = edges.view(np.int64)[:, 0]  # One store for both ends, as numba is little-endian.
    for lane in range(WIDTH):
        node, links = tile.nodes[lane], tile.quotas[lane]
        row = tile.rows[lane] if by_birth else written
        for slot in range(links):
            pairs[np.uint64(row + slot)] = (
                tile.targets[np.uint64(slot), np.uint64(lane)] | node << 32
            )
        written += links
    return written


@subroutine
def exact_distance(params: Parameters, new: int, old: int, angle: float) -> float:
    """sinh²(h/2) in float64, for T=0."""
    radius = 2.0 * math.log(new + 1.0)
    half_gap = params.beta * math.log1p((new - old) / (old + 1.0))
    across = math.sinh(radius) * math.sinh(radius - 2.0 * half_gap) * math.sin(angle / 2.0) ** 2
    return math.sinh(half_gap) ** 2 + across
