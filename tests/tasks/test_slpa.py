import json
import random
from collections import Counter

import numpy as np
import pytest
from helpers import command

import plantednet as pn

LFR = {"n": 150, "mixing": 0.3, "mean_degree": 10, "max_degree": 20}
LFR |= {"overlapping_nodes": 30, "memberships": 2}


def by_the_paper(graph, seed, rounds=21, threshold=0.1):
    rng, memory = random.Random(seed), {node: [node] for node in graph}
    for _ in range(rounds):
        for node in rng.sample(list(graph), len(graph)):
            heard = Counter(rng.choice(memory[other]) for other in graph[node])
            memory[node].append(heard.most_common(1)[0][0])
    groups = {}
    for node, labels in memory.items():
        for label, count in Counter(labels).items():
            if count / len(labels) >= threshold:
                groups.setdefault(label, set()).add(node)
    distinct = set(map(frozenset, groups.values()))
    return [group for group in distinct if not any(group < other for other in distinct)]


@pytest.mark.slow
def test_it_has_the_statistics_of_a_plain_implementation():
    net, runs = pn.lfr(**LFR, seed=1), 50
    graph = net.to_networkx()

    def facts(find):
        covers = [find(seed) for seed in range(runs)]
        return np.array(
            [[pn.score(net, c, "onmi")["onmi"], len(c), sum(map(len, c))] for c in covers]
        )

    ours = facts(lambda seed: pn.detect(net, "slpa", seed=seed))
    plain = facts(lambda seed: by_the_paper(graph, seed))
    errors = np.sqrt((ours.var(0) + plain.var(0)) / runs)
    assert (abs(ours.mean(0) - plain.mean(0)) < 3.5 * errors).all()


def test_the_threshold_sets_the_overlap_and_no_community_is_within_another():
    net = pn.lfr(**LFR, seed=1)
    wide, narrow = (pn.detect(net, "slpa", threshold=r, seed=1) for r in (0, 0.51))
    assert not any(one <= other for one in wide for other in wide if one is not other)
    assert sum(map(len, wide)) > len(set().union(*wide)) == net.n
    assert sum(map(len, narrow)) == len(set().union(*narrow))


@pytest.mark.slow
def test_the_command_writes_a_line_for_each_membership_and_scores_it(tmp_path):
    net = pn.lfr(**LFR, seed=1)
    named = pn.Network(net.n, net.edges, memberships=net.memberships, names=np.arange(150) + 500)
    named.write(tmp_path / "net")
    command("detect", "net", "--method", "slpa", "--seed", 1, "--out", "found.tsv", cwd=tmp_path)
    found = pn.detect(pn.read(tmp_path / "net"), "slpa", seed=1)
    lines = np.loadtxt(tmp_path / "found.tsv", int, skiprows=1).tolist()
    assert lines == sorted([node, label] for label, group in enumerate(found) for node in group)
    assert len(lines) > net.n
    scores = json.loads(command("score", "net", "found.tsv", "--json", cwd=tmp_path).stdout)
    assert scores == pytest.approx(pn.score(named, found))
