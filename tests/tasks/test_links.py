import itertools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import plantednet as pn
from plantednet.tasks.links.methods import PREDICTORS
from plantednet.tasks.links.scores import LINK_SCORES, Tally


def cra(graph):
    for u, v in nx.non_edges(graph):
        common = set(graph[u]) & set(graph[v])
        yield u, v, sum(len(common & set(graph[z])) / len(graph[z]) for z in common)


ORACLES = {
    "common_neighbours": lambda g: (
        (u, v, len(nx.common_neighbors(g, u, v))) for u, v in nx.non_edges(g)
    ),
    "jaccard": nx.jaccard_coefficient,
    "adamic_adar": nx.adamic_adar_index,
    "resource_allocation": nx.resource_allocation_index,
    "cra": cra,
}


@given(st.builds(nx.gnp_random_graph, st.integers(2, 30), st.floats(0, 1), st.integers(0, 99)))
def test_neighbourhood_predictors_match_networkx(graph):
    for name, oracle in ORACLES.items():
        expected = {(min(u, v), max(u, v)): value for u, v, value in oracle(graph)}
        assert pn.predict(graph, name, list(expected))[1] == pytest.approx(list(expected.values()))
        pairs, scores = pn.predict(graph, name)
        listed = dict(zip(map(tuple, pairs.tolist()), scores, strict=True))
        assert len(listed) == len(pairs)
        assert listed == pytest.approx({pair: value for pair, value in expected.items() if value})


def test_many_blocks_match_the_matrix_product():
    net = pn.npso(6000, m=8, temperature=0.8, seed=1)
    matrix = net.to_scipy()
    product = (matrix @ matrix).tocoo()
    wanted = (product.row < product.col) & (matrix[product.row, product.col] == 0)
    pairs, scores = pn.predict(net, "common_neighbours")
    assert len(pairs) == wanted.sum() > 2**19
    assert np.array_equal(product.tocsr()[pairs[:, 0], pairs[:, 1]], scores)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2)), min_size=0, max_size=4))
def test_ties_count_at_their_mean_over_all_orders(rows):
    hidden, scores = np.array([(True, 1), (False, 1), *rows]).T
    by_order = []
    for jitter in itertools.permutations(range(len(scores))):
        untied = scores + np.array(jitter) / 10
        top = hidden[np.argsort(-untied)][: hidden.sum()]
        by_order.append(
            [
                average_precision(hidden, untied),
                top.mean(),
                np.mean(untied[hidden == 1, None] > untied[hidden == 0]),
            ]
        )
    tally = Tally(scores[hidden == 1].astype(float), len(scores))
    tally.add(scores[scores > 0] + 1e-14)
    ours = [score.function(tally.ranks(0)) for score in LINK_SCORES.values()]
    assert ours == pytest.approx(np.mean(by_order, axis=0))


def average_precision(hidden, scores):
    ranks = np.flatnonzero(hidden[np.argsort(-scores)]) + 1
    return np.mean(np.arange(1, len(ranks) + 1) / ranks)


def test_untied_scores_match_scikit_learn():
    rng = np.random.default_rng(1)
    hidden = rng.random(5000) < 0.05
    scores = rng.normal(size=5000) + hidden
    tally = Tally(scores[hidden], 5000)
    for part in np.split(scores, 5):
        tally.add(part)
    ranks = tally.ranks(-np.inf)
    assert LINK_SCORES["aupr"].function(ranks) == pytest.approx(
        metrics.average_precision_score(hidden, scores)
    )
    assert LINK_SCORES["auroc"].function(ranks) == pytest.approx(
        metrics.roc_auc_score(hidden, scores)
    )


def test_a_link_experiment(tmp_path):
    script = (
        "import sys, networkx as nx; g = nx.read_edgelist(sys.argv[1])\n"
        "out = open(sys.argv[2], 'w')\n"
        "for row in nx.resource_allocation_index(g): row[2] and print(*row, file=out)\nout.close()"
    )
    custom = {
        "program": {"command": ["python", "-c", script, "{edges}", "{out}"]},
        "rows": {
            "function": lambda graph: nx.resource_allocation_index(graph),
            "graph": "networkx",
        },
        "sparse": {"function": lambda matrix: matrix @ matrix, "graph": "scipy"},
        "dense": {"function": lambda matrix: (matrix @ matrix).toarray(), "graph": "scipy"},
        "nothing": {"function": lambda net: {}},
    }
    networks = [{"model": "pso", "n": 150, "m": 6, "temperature": 0.1}]
    experiment = {
        "task": "links",
        "seed": 1,
        "methods": [*PREDICTORS, *custom],
        "custom": custom,
        "networks": networks,
    }
    table = pn.run(experiment, out=tmp_path / "out")
    assert (table["status"] == "ok").all(), table["message"].to_list()
    scores = {
        name: row for name, *row in table.select("method", "aupr", "precision", "auroc").rows()
    }
    assert scores["program"] == scores["rows"] == pytest.approx(scores["resource_allocation"])
    assert scores["sparse"] == scores["dense"] == pytest.approx(scores["common_neighbours"])
    assert scores["nothing"][1:] == pytest.approx([88 / (150 * 149 / 2 - 879 + 88), 0.5])
    assert all(scores[name][2] > 0.9 for name in PREDICTORS)
    assert "Mean aupr" in (tmp_path / "out/report.html").read_text()
