import itertools
import json
from dataclasses import replace

import networkx as nx
import pytest
from helpers import command, real

import plantednet as pn


@pytest.mark.parametrize(
    ("temperature", "gamma"),
    [
        pytest.param(*setting, marks=[] if setting == (0.4, 2.8) else pytest.mark.slow)
        for setting in itertools.product([0.1, 0.4, 0.7], [2.2, 2.8, 3.5])
    ],
)
@pytest.mark.parametrize("labelled", [True, False])
def test_npso_parameters_are_recovered(temperature, gamma, labelled):
    net = pn.npso(5000, m=6, communities=8, temperature=temperature, gamma=gamma, seed=1)
    found = pn.fit(net if labelled else replace(net, labels=None), "npso", seed=2).parameters
    assert found["temperature"] == pytest.approx(temperature, abs=0.07)
    assert found["gamma"] == pytest.approx(gamma, abs=0.3)
    assert len(pn.npso(**found).edges) == len(net.edges)


@pytest.mark.parametrize(("mixing", "gamma"), [(0.05, 2.2), (0.4, 2.8), (0.8, 3.5)])
def test_lfr_parameters_are_recovered(mixing, gamma):
    result = pn.fit(pn.lfr(5000, mixing=mixing, gamma=gamma, seed=1), "lfr", seed=2)
    assert result.parameters["mixing"] == pytest.approx(mixing, abs=0.01)
    assert result.parameters["gamma"] == pytest.approx(gamma, abs=0.3)
    assert all(row.matches for row in result.measures.values())


def test_a_mismatch_is_said_plainly():
    assert "cannot match path_length" in str(pn.fit(nx.grid_2d_graph(30, 30), seed=1))
    with pytest.raises(ValueError, match="at least 20"):
        pn.fit(nx.path_graph(5))


@pytest.mark.parametrize("model", ["npso", "lfr"])
def test_the_written_experiment_runs(tmp_path, model):
    nx.write_gml(nx.karate_club_graph(), tmp_path / "karate.gml")
    line = f"fit karate.gml --labels club --model {model} --seed 1 --json --out twins.toml"
    assert json.loads(command(*line.split(), cwd=tmp_path).stdout)["parameters"]["n"] == 34
    assert pn.run(tmp_path / "twins.toml")["status"].to_list() == ["ok"] * 60


@pytest.mark.parametrize("model", ["npso", "lfr"])
def test_football(model):
    result = pn.fit(pn.read(real("football.gml"), labels="value"), model, seed=1)
    assert result.measures["mixing" if model == "lfr" else "clustering"].matches
