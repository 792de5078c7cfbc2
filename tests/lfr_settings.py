"""LFR requests that must work for every seed, and the check of one network against its request."""

import numpy as np
from helpers import assert_simple

PAPER_MIXINGS = [round(0.05 * step, 2) for step in range(1, 20)]
PAPER = [
    {"n": 5000, "mixing": mixing, **base}
    for mixing in PAPER_MIXINGS
    for base in (
        *({"mean_degree": k, "max_degree": 3 * k, "gamma": 3} for k in (15, 30)),
        *({"base": base, "m": m} for base in ("ba", "ev") for m in (7, 15)),
    )
]
CLASSIC = [
    {"n": n, "mixing": step / 10, "min_community": low, "max_community": 5 * low}
    | {"mean_degree": 20, "max_degree": 50, "gamma": 2, "size_exponent": 1}
    for n in (1000, 5000)
    for low in (10, 20)
    for step in range(1, 10)
]
_USUAL = {"mean_degree": 30, "max_degree": 90}
# Requests on which other generators hang, fail or miss.
PITFALLS = [
    {"n": 5000, "mixing": 0.5, "gamma": 3, **_USUAL},
    {
        "n": 100,
        "mixing": 0.5,
        "gamma": 2,
        "size_exponent": 1.5,
        "mean_degree": 20,
        "min_community": 10,
    },
    {"n": 1000, "mixing": 0},
    {"n": 1000, "mixing": 1},
    {"n": 1000, "mixing": 0.3, "gamma": 2, "size_exponent": 1},
    {"n": 5000, "mixing": 0.05, "min_community": 18, "max_community": 90, **_USUAL},
    {"n": 1000, "mixing": 0.9, "min_community": 20, "max_community": 700, **_USUAL},
    {"n": 1000, "mixing": 0.3, "max_community": 40},
]


def outside_shares(net):
    outside = net.labels[net.edges[:, 0]] != net.labels[net.edges[:, 1]]
    linked = net.degrees > 0
    return np.bincount(net.edges[outside].ravel(), minlength=net.n)[linked] / net.degrees[linked]


def check(net, request):
    """Return the errors of the mean mixing and, on average, of a node's."""
    assert_simple(net)
    shares, sizes, mixing = outside_shares(net), np.bincount(net.labels), request["mixing"]
    assert abs(shares.mean() - mixing) <= max(0.005, 2 / net.n)
    assert abs(shares.mean() - net.provenance["achieved"]["mixing"]) < 1e-12
    assert net.provenance["achieved"]["mixing_limit"] == 1 - sizes.max() / net.n
    assert (abs(shares - mixing) * net.degrees[net.degrees > 0] < 2).all()
    assert sizes.min() >= (request.get("min_community") or 1)
    assert np.sum(sizes > (request.get("max_community") or net.n)) <= request.get(
        "hub_community", 0
    )
    assert net.degrees.max() <= (request.get("max_degree") or net.n)
    if "mean_degree" in request:
        assert abs(net.degrees.mean() - request["mean_degree"]) <= 2 / net.n
    if request.get("mean_degree") == 30 and request.get("max_degree") == 90:
        assert abs(shares - mixing).mean() <= 0.015
    if request.get("m") == 15:
        assert abs(shares - mixing).mean() <= 0.02
    return abs(shares.mean() - mixing), abs(shares - mixing).mean()
