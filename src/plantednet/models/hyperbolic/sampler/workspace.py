"""The memory that the sampler's kernels work in."""

import numpy as np

from plantednet.kernels.lane_draws import STATE_VECTORS
from plantednet.kernels.lanes import WIDTH
from plantednet.models.hyperbolic.sampler.cells import ROWS, Cells
from plantednet.models.hyperbolic.sampler.far import ROUNDS, Arrivals
from plantednet.models.hyperbolic.sampler.pool import CAPACITY, Pool
from plantednet.models.hyperbolic.sampler.tile import BATCH, Tile
from plantednet.runtime.arrays import Array


def workspace(slots: int, steps: Array) -> tuple[Tile, Cells, Arrivals, Pool]:
    waiting, places = BATCH // WIDTH + 2, CAPACITY // WIDTH + 4
    memory = np.zeros((1600 + 8 * slots) * 64, np.uint8)
    used = -memory.ctypes.data % 64

    def vectors(count: int, dtype: type) -> Array:
        """They start on a cache line, so that none straddles two."""
        nonlocal used
        part: Array = np.ndarray(count * WIDTH, dtype, memory, used)
        used += part.nbytes
        return part

    tile = Tile(
        nodes=vectors(1, np.int32),
        angles=vectors(1, np.float64),
        log_times=vectors(1, np.float32),
        quotas=vectors(1, np.int64),
        rows=vectors(1, np.int64),
        shifts=vectors(1, np.float32),
        low=vectors(1, np.int64),
        high=vectors(1, np.int64),
        reach=vectors(1, np.float32),
        cursors=vectors(1, np.int64),
        runs=vectors(9, np.int64),
        waiting_angles=vectors(waiting, np.float64),
        waiting_nodes=vectors(waiting, np.int32),
        batch_nodes=vectors(waiting * WIDTH, np.int32),
        batch_ages=vectors(waiting * WIDTH, np.float32),
        batch_sines=vectors(waiting * WIDTH, np.float32),
        batch_values=vectors(waiting * WIDTH, np.float32),
        batch_draws=vectors(waiting * WIDTH, np.float32),
        random=vectors(STATE_VECTORS, np.int32),
        best_keys=vectors(slots + 1, np.int32),
        targets=vectors(slots + 1, np.int32).reshape(-1, WIDTH),
        distances=vectors(slots // WIDTH + 1, np.float64),
    )
    cells = Cells(
        steps=steps,
        firsts=vectors(ROWS, np.int32),
        sizes=vectors(ROWS, np.int32),
        near_ends=vectors(ROWS, np.int32),
        far_ends=vectors(ROWS // WIDTH, np.float64),
        rates=vectors(ROWS, np.float32),
        ticket_ends=vectors(ROWS, np.int32),
    )
    arrivals = Arrivals(
        keys=vectors(ROUNDS, np.float32),
        tickets=vectors(ROUNDS, np.int32),
        rows=vectors(ROUNDS, np.int32),
        shares=vectors(ROUNDS, np.float32),
        angles=vectors(ROUNDS, np.float64),
        early=vectors(ROUNDS + 1, np.int32),
        picks=vectors(2 * ROUNDS, np.int32),
        indices=vectors(ROUNDS, np.int32),
    )
    pool = Pool(
        angles=vectors(places, np.float64),
        nodes=vectors(places, np.int32),
        weights=vectors(places, np.float32),
        inverse_weights=vectors(places, np.float32),
        bounds=vectors(places, np.float32),
        picks=vectors(places, np.int32),
        entries=vectors(CAPACITY, np.int32),
        best_keys=vectors(slots + 1, np.int32),
    )
    return tile, cells, arrivals, pool
