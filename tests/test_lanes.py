import numba
import numpy as np
import pytest

from plantednet.support.lane_math import exp, half_sine, log
from plantednet.support.lanes import load, store


@pytest.mark.parametrize(
    ("function", "twin", "inputs", "absolute"),
    [
        (log, np.log, np.geomspace(1e-30, 1e30, 2**16, dtype=np.float32), 0),
        (log, np.log, np.linspace(0.5, 2, 2**16, dtype=np.float32), 1e-9),
        (exp, np.exp, np.linspace(-80, 80, 2**16, dtype=np.float32), 0),
        (half_sine, lambda x: np.sin(x / 2), np.geomspace(1e-18, np.pi, 2**16), 0),
    ],
)
def test_functions_are_good_to_single_precision(function, twin, inputs, absolute):
    @numba.njit
    def apply(values, results):
        for start in range(0, len(values), 16):
            store(results, start, function(load(values, start)))

    results = np.empty(len(inputs), np.float32)
    apply(inputs, results)
    assert np.allclose(results, twin(inputs.astype(float)), rtol=4e-7, atol=absolute)
