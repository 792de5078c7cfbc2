import decimal
import json
import math

import numpy as np
import pytest
from helpers import assert_simple
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import plantednet as pn
from plantednet.models.hyperbolic.geometry import Growth


@given(
    n=st.integers(2, 600),
    share=st.floats(0, 1),
    temperature=st.sampled_from([0, 1e-300, 0.0001, 0.99, 1, 1.5, 100]) | st.floats(0, 3),
    gamma=st.sampled_from([2, 2 + 1e-9, 1e6]) | st.floats(2, 6),
    communities=st.integers(1, 50),
    mixture=st.sampled_from(["gaussian", "random-proportions", "gaussian-gamma"]),
    spread=st.sampled_from([None, 1e-12, 1e-4, 50]),
    seed=st.integers(0, 2**63 - 1),
)
def test_contract(n, share, communities, **options):
    m = 1 + int(share**3 * (n - 2))
    net = pn.npso(n, m=m, communities=communities, **options)
    assert_simple(net)
    assert len(net.edges) == m * (m + 1) // 2 + (n - m - 1) * m
    assert np.bincount(net.edges.max(axis=1)).tolist() == [min(i, m) for i in range(n)]
    centres = np.arange(communities) * 2 * np.pi / communities
    gaps = np.pi - abs(np.pi - abs(net.angles[:, None] - centres))
    assert (net.labels == gaps.argmin(axis=1)).all()
    assert ((net.angles >= 0) & (net.angles < 2 * np.pi)).all()


@pytest.mark.parametrize("temperature", [0, 0.4, 2])
def test_threads_do_not_change_the_network(temperature):
    one, five = (pn.npso(150_000, temperature=temperature, seed=3, threads=t) for t in (1, 5))
    assert np.array_equal(one.edges, five.edges)
    assert np.array_equal(one.angles, five.angles)


def test_drawn_seeds_differ_and_replay():
    first, second = pn.npso(300), pn.npso(300)
    assert not np.array_equal(first.edges, second.edges)
    assert np.array_equal(pn.npso(300, seed=first.provenance["seed"]).edges, first.edges)


@pytest.mark.parametrize(
    "options",
    [
        {"mixture": "random-proportions"},
        {"centres": [1, 2, 5], "spread": [0.1, 0.2, 0.3], "proportions": np.array([1, 2, 3])},
        {"mixture": [stats.vonmises(30, loc=1), stats.gamma(2, loc=3, scale=0.1)]},
        {"mixture": [stats.Normal(mu=1, sigma=0.1), stats.Uniform(a=3, b=4)]},
        {"mixture": [0, 1, 0, 3], "centres": [2.4, 5.5]},
        {"angles": np.linspace(-1, 9, 200)},
        {"sampler": 2},
        {"mixture": [stats.randint(0, 3), stats.norm(3, 1)]},
    ],
)
def test_replay_from_the_record_alone(options, tmp_path):
    net = pn.npso(200, **options)
    net.write(tmp_path / "net")
    (tmp_path / "net" / "network.json").rename(tmp_path / "record.json")
    again = pn.replay(tmp_path / "record.json")
    assert np.array_equal(again.edges, net.edges)
    assert np.array_equal(again.labels, net.labels)


def test_replay_says_when_the_network_would_differ(tmp_path):
    pn.npso(200, seed=1).write(tmp_path / "net")
    record = json.loads((tmp_path / "net" / "network.json").read_text())
    with pytest.raises(ValueError, match="different network"):
        pn.replay(record | {"checksum": 1})


def test_mixtures_have_their_laws():
    def angles(**options):
        return pn.npso(100_000, m=1, seed=1, **options).angles

    def mixed(*parts):
        return lambda x: sum(share * part.cdf(x) for share, part in parts)

    expected = mixed((0.25, stats.norm(1, 0.1)), (0.75, stats.norm(4, 0.3)))
    drawn = angles(centres=[1, 4], spread=[0.1, 0.3], proportions=[1, 3])
    assert stats.kstest(drawn, expected).pvalue > 1e-4
    drawn = angles(mixture=[stats.norm(1, 0.1), stats.norm(4, 0.3)], proportions=[1, 3])
    assert stats.kstest(drawn, expected).pvalue > 1e-4
    steps = mixed(
        (0.25, stats.uniform(np.pi / 2, np.pi / 2)), (0.75, stats.uniform(1.5 * np.pi, np.pi / 2))
    )
    assert stats.kstest(angles(mixture=[0, 1, 0, 3], centres=[2, 5]), steps).pvalue > 1e-4


def test_gamma_components_are_centred_and_mirrored():
    net = pn.npso(100_000, m=1, communities=20, mixture="gaussian-gamma", seed=1)
    skews = net.provenance["achieved"]["skew"]
    assert np.count_nonzero(skews) == 10
    for community, skew in enumerate(skews):
        offsets = (net.angles[net.labels == community] - community * np.pi / 10 + np.pi) % (
            2 * np.pi
        ) - np.pi
        assert np.median(offsets) == pytest.approx(
            skew * (stats.gamma(2).median() - 2) / 20, abs=0.007
        )


def test_weights_follow_the_papers_equations():
    angles, t, m, temperature, beta = np.random.default_rng(1).uniform(0, 6, 50), 50, 3, 0.4, 2 / 3
    new = 2 * np.log(t)
    old = beta * 2 * np.log(np.arange(1, t)) + (1 - beta) * new
    h = np.arccosh(
        np.cosh(new) * np.cosh(old) - np.sinh(new) * np.sinh(old) * np.cos(angles[-1] - angles[:-1])
    )
    disk = new - 2 * np.log(
        2 * temperature * (1 - t ** (beta - 1)) / (np.sin(temperature * np.pi) * m * (1 - beta))
    )
    weights = np.exp(Growth(t, m, temperature, 2.5).log_weights(angles, t - 1))
    assert np.allclose(weights, 1 / (1 + np.exp((h - disk) / (2 * temperature))), rtol=1e-7)


def test_distances_of_close_pairs_do_not_cancel():
    net = pn.pso(10**6, m=1, temperature=0, seed=1)
    pairs = net.edges[-20:]
    with decimal.localcontext(prec=80):
        for (a, b), distance in zip(pairs, net.hyperbolic_distances(pairs), strict=True):
            r, s = (decimal.Decimal(net.radii[node]).exp() for node in (a, b))
            angle = decimal.Decimal(net.angles[a]) - decimal.Decimal(net.angles[b])
            cosine = sum((-angle * angle) ** k / math.factorial(2 * k) for k in range(40))
            cosh = ((r + 1 / r) * (s + 1 / s) - (r - 1 / r) * (s - 1 / s) * cosine) / 4
            assert distance == pytest.approx(math.acosh(cosh), rel=1e-11)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"m": 100}, "m=100 is too large.*at most 99"),
        ({"gamma": 1.9}, "gamma=1.9.*greater than or equal to 2"),
        ({"temperature": math.nan}, "temperature=nan.*finite"),
        ({"temperature": -1}, "temperature=-1"),
        ({"m": True}, "must be a number"),
        ({"proportions": [1, -1]}, "proportions holds -1"),
        ({"proportions": [0, 0]}, "At least one must be positive"),
        ({"proportions": [1, 2], "communities": 3}, "Give 3"),
        ({"spread": 1e308}, "at most 1000"),
        ({"centres": [1, 1]}, "same angle"),
        ({"mixture": "gausian"}, "Did you mean 'gaussian'"),
        ({"mixture": [1, 2]}, "needs centres"),
        ({"mixture": [stats.norm(0, -1)]}, "cannot be sampled"),
        ({"temprature": 1}, "Did you mean 'temperature'"),
        ({"sampler": 4}, "Unknown sampler"),
        ({"angles": [1, 2]}, "Give 100"),
        ({"seed": -1}, "seed=-1"),
        ({"threads": 0}, "threads=0"),
        ({"n": 2 * 10**9, "m": 10**4}, "GB of memory"),
        ({"n": 1000, "m": 10, "temperature": 0.02, "sampler": 1}, "hours"),
    ],
)
def test_bad_input_names_the_value_and_the_remedy(options, message):
    with pytest.raises(ValueError, match=message):
        pn.npso(**{"n": 100, "seed": 1} | options)
