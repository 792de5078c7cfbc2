"""Agreement with the output of the authors' generator."""

import csv
import json

import numpy as np
import pytest
from helpers import REFERENCE, edge_set

import plantednet as pn

ROWS = list(csv.DictReader((REFERENCE / "npso-stats.csv").read_text().splitlines()))
MIXTURES = {"nPSO1": "gaussian", "nPSO2": "random-proportions", "nPSO3": "gaussian-gamma"}


@pytest.mark.parametrize("name", ["npso-t0-gamma2.json", "npso-t0-gamma3.json"])
@pytest.mark.parametrize("sampler", ["fast", 1, 2, 3])
def test_zero_temperature_edge_for_edge(name, sampler):
    fixture = json.loads((REFERENCE / name).read_text())
    n, m, gamma, count = (fixture["params"][key] for key in ("N", "m", "gamma", "C"))
    net = pn.npso(
        n,
        m=m,
        gamma=gamma,
        communities=count,
        temperature=0,
        angles=fixture["angles"],
        sampler=sampler,
    )
    assert edge_set(net.edges) == edge_set(fixture["edges"])
    assert net.labels.tolist() == fixture["communities"]
    assert np.allclose(net.radii, fixture["radii"], rtol=1e-13)


def statistics(row, seed):
    options = {"m": int(row["m"]), "temperature": float(row["T"]), "gamma": float(row["gamma"])}
    if row["model"] == "PSO":
        net = pn.pso(int(row["N"]), seed=seed, **options)
    else:
        options |= {"communities": int(row["n_communities"]), "mixture": MIXTURES[row["model"]]}
        net = pn.npso(int(row["N"]), seed=seed, **options)
    assert len(net.edges) == int(row["n_edges"])
    graph = net.to_igraph()
    values = {
        "avg_local_clustering": pn.measure(net, "clustering")["clustering"],
        "char_path_length": graph.average_path_length(),
        "degree_assortativity": graph.assortativity_degree(),
        "max_degree": graph.maxdegree(),
    }
    if net.labels is not None:
        values["community_mixing"] = pn.measure(net, "mixing")["mixing"]
        values["louvain_nmi"] = pn.score(net.labels, pn.detect(net, "louvain", seed=seed), "nmi")[
            "nmi"
        ]
    return values


@pytest.mark.parametrize("row", ROWS, ids=lambda row: "-".join(list(row.values())[:6]))
def test_statistics_within_sampling_error(row):
    ours = [statistics(row, seed) for seed in range(30)]
    for name in ours[0]:
        values = np.array([network[name] for network in ours])
        mean, sd, count = (float(row[f"{name}_{part}"]) for part in ("mean", "sd", "count"))
        error = np.sqrt(sd**2 / count + values.var(ddof=1) / len(values))
        # About 470 comparisons are made, hence 4.5 standard errors.
        assert abs(values.mean() - mean) <= 4.5 * error + 1e-6, name
