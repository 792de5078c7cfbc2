import re

import numpy as np
import pytest
from lfr_advice import advised_changes, followed, random_request

import plantednet as pn


def refusal(make, request, seed):
    try:
        make(**request, seed=seed)
    except pn.InputError as error:
        return str(error)
    return None


@pytest.mark.slow
def test_following_the_advice_succeeds():
    rng, refused, others = np.random.default_rng(1), 0, []
    for seed in range(100, 220):
        request = random_request(rng, most_nodes=600)
        if message := refusal(pn.lfr, request, seed):
            refused += 1
            assert advised_changes(message), (request, message)
            for change in advised_changes(message):
                advised = followed(request, change)
                assert not refusal(pn.lfr, advised, seed), (request, message)
                others += [refusal(pn.lfr, advised, seed + step) for step in (1000, 2000)]
    assert refused >= 40
    assert sum(map(bool, others)) <= 0.02 * len(others)


def test_the_defaults_work_from_30_nodes():
    for n in range(30, 200):
        for seed in range(3):
            assert pn.lfr(n, seed=seed).n == n


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (pn.lfr, {"n": 50, "mean_degree": 40, "max_degree": 30, "mixing": 0.1}),
        (pn.lfr, {"community_sizes": [900, 100], "mixing": 0.5}),
        (pn.lfr, {"n": 2000, "base": "ba", "max_community": 30}),
        (pn.lfr, {"base": pn.girvan_newman(seed=1), "max_community": 5}),
        (pn.lfr, {"n": np.int64(300), "degrees": np.full(300, 20), "max_community": 5}),
        (pn.configuration, {"n": 100, "mean_degree": 200, "max_degree": 50}),
        (pn.barabasi_albert, {"n": 10, "m": 10}),
        (pn.girvan_newman, {"n": 30}),
    ],
)
def test_advice_holds_for_any_seed(make, options):
    changes = advised_changes(refusal(make, options, None))
    assert changes
    for change in changes:
        for seed in range(100, 110):
            assert not refusal(make, followed(options, change), seed)


def test_an_experiment_gets_advice_before_it_starts():
    block = {"model": "lfr", "n": 300, "mean_degree": 30, "max_degree": 20, "max_community": 10}
    with pytest.raises(ValueError, match="is over max_degree") as refused:
        pn.run({"methods": [], "measures": ["mixing"], "networks": [block]}, workers=1)
    block = followed(block, advised_changes(str(refused.value))[0])
    table = pn.run({"methods": [], "measures": ["mixing"], "networks": [block]}, workers=1)
    assert table["mixing"][0] == pytest.approx(0.3, abs=0.01)


def test_a_large_request_is_refused_without_a_trial_or_a_promise(monkeypatch):
    monkeypatch.delattr("plantednet.models.lfr.planting.plant")
    message = refusal(pn.lfr, {"n": 600_000, "mean_degree": 20, "max_community": 10}, 1)
    assert "too large to test" in message
    assert not advised_changes(message)


@pytest.mark.parametrize(
    ("model", "theirs", "ours"),
    [
        ("lfr", "mu mut", "'mixing'"),
        ("lfr", "k average_degree avgDegree", "'mean_degree'"),
        ("lfr", "tau1 t1", "'gamma'"),
        ("lfr", "tau2 t2", "'size_exponent'"),
        ("lfr", "maxk k_max", "'max_degree'"),
        ("lfr", "minc c_min", "'min_community'"),
        ("lfr", "muw", "'weight_mixing'"),
        ("lfr", "beta", "'size_exponent' or 'weight_exponent'"),
        ("npso", "T", "'temperature'"),
        ("npso", "N", "'n'"),
        ("npso", "C", "'communities'"),
        ("npso", "k", "'m'"),
        ("pso", "beta", "'gamma'"),
        ("girvan_newman", "z_out", "'mixing'"),
    ],
)
def test_other_programs_names_suggest_ours(model, theirs, ours):
    for name in theirs.split():
        hint = re.escape(f"Did you mean {ours}?")
        with pytest.raises(ValueError, match=hint):
            getattr(pn, model)(**{name: 1})
        with pytest.raises(ValueError, match=hint):
            pn.run({"methods": ["louvain"], "networks": [{"model": model, name: [1, 2]}]})
