"""The quick way for regular edge lists gives what the general way gives, or stands back."""

import logging
import random

import numpy as np
import polars as pl

import plantednet as pn
from plantednet.formats.named_nodes import numbered_ends
from plantednet.formats.text import edge_list


def outcome(path, directed):
    try:
        net = pn.read(path, directed=directed)
    except pn.InputError as error:
        return str(error)
    weights = [None] * len(net.edges) if net.weights is None else net.weights.tolist()
    ends = net.edges if net.directed else np.sort(net.edges, axis=1)
    names = None if net.names is None else net.names.tolist()
    return net.n, net.directed, names, sorted(zip(ends.tolist(), weights, strict=True))


def damaged(text, rng):
    if rng.random() < 0.3:
        return text
    lines = text.split("\n")
    i, j = rng.randrange(len(lines)), rng.randrange(len(lines))
    if rng.random() < 0.3:
        lines[i], lines[j] = lines[j], lines[i]
    else:
        at = rng.randint(0, len(lines[i]))
        stray = rng.choice(["", "0", "7", " ", "\t", ",", "\n", "#", '"', "+", "-", ".", "e", "é"])
        lines[i] = lines[i][:at] + stray + lines[i][at + rng.randrange(2) :]
    return "\n".join(lines)


def edge_lists(rng, count):
    for _ in range(count):
        ids = rng.choice(
            [
                range(12),
                [rng.randrange(10 ** rng.randint(1, 20)) for _ in range(12)],
                ["a", "B", "b", "to", "from", "nan", "e", "x.1", "Ås", "GO:7", "q-r", "_"],
            ]
        )
        separator, weighted = rng.choice(" \t,;"), rng.random() < 0.4
        rows = [["source", "target", "weight"][: 2 + weighted]] * (rng.random() < 0.3)
        rows += [
            [*rng.choices(ids, k=2), *[rng.choice([2, 0.5, -1e-7])] * weighted]
            for _ in range(rng.randint(1, 25))
        ]
        lines = ["# a comment"] * (rng.random() < 0.3) + [separator.join(map(str, r)) for r in rows]
        yield damaged("\n".join(lines) + rng.choice(["", "\n", "\n\n"]), rng)


def test_edge_lists(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.ERROR, "plantednet")
    path, quick, results = tmp_path / "g.txt", edge_list.read_clean, []

    def recorded(*given):
        results.append(quick(*given))
        return results[-1]

    for index, text in enumerate(edge_lists(random.Random(1), 400)):
        path.write_text(text, "utf-8")
        monkeypatch.setattr(edge_list, "read_clean", lambda *_: None)
        general = outcome(path, index % 3 == 0)
        monkeypatch.setattr(edge_list, "read_clean", recorded)
        assert outcome(path, index % 3 == 0) == general, text
    assert sum(result is not None for result in results) > 100


def test_ids_that_share_a_hash_stay_apart(monkeypatch):
    true_hash = pl.Series.hash
    monkeypatch.setattr(pl.Series, "hash", lambda ids, seed: true_hash(ids, seed) % 4 * 2**60)
    ids = [f"node {number}" for number in np.random.default_rng(1).integers(40, size=500)]
    names, pairs = numbered_ends(pl.Series(ids))
    assert names.tolist() == sorted(set(ids))
    assert names[pairs].T.ravel().tolist() == ids
