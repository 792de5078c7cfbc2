"""Each reader beside the library that parses for it, and then edge lists of 10^7 lines."""

import functools
import json
import logging
import tempfile
import time
from pathlib import Path

import fastexcel
import igraph
import networkx as nx
import numpy as np
import polars as pl
import scipy.io
from harness import best_of, heading, isolated, machine, row, touch_memory

import plantednet as pn

LOADS = {
    "tsv": ("Polars", lambda path: pl.read_csv(path, separator="\t", has_header=False)),
    "mtx": ("SciPy", scipy.io.mmread),
    "npz": ("NumPy", lambda path: dict(np.load(path))),
    "gml": ("igraph", igraph.Graph.Read_GML),
    "graphml": ("igraph", igraph.Graph.Read_GraphML),
}
KINDS = {suffix: ["plain", "weights", *["words"] * (suffix == "tsv")] for suffix in LOADS}


def cpu_seconds(call):
    touch_memory(0.3)
    start = time.process_time()
    call()
    return time.process_time() - start


def side_by_side(suffix, kind):
    n, rng = 10**4 if "ml" in suffix else 10**5, np.random.default_rng(1)
    edges = pn.npso(n, m=10, communities=23, temperature=0.37, gamma=2.6, seed=1).edges
    weights = rng.random(len(edges)) if kind == "weights" else None
    words = np.array([f"gene_{number:x}" for number in rng.permutation(n)], object)
    library, load = LOADS[suffix]
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/g.{suffix}"
        pn.Network(n, edges, weights=weights, names=words if kind == "words" else None).write(path)
        calls = functools.partial(pn.read, path), functools.partial(load, path)
        ours, bare = np.min([list(map(cpu_seconds, calls)) for _ in range(5)], axis=0)
    return f".{suffix}, {kind}", n, ours, library, bare, ours / bare


def metis_text(graph):
    rows = (" ".join(str(other + 1) for other in graph[node]) for node in graph)
    return "\n".join([f"{len(graph)} {graph.size()}", *rows, ""])


def dl_text(graph):
    rows = (f"{u + 1} {v + 1}" for u, v in graph.edges)
    return "\n".join([f"DL n={len(graph)}", "format = edgelist1", "data:", *rows, ""])


def text_writer(text_of):
    return lambda graph, path: Path(path).write_text(text_of(graph), "utf-8")


def load_json(path):
    return nx.node_link_graph(json.loads(Path(path).read_bytes()))


GRAPH_FILES = {
    "gexf": (nx.write_gexf, "networkx", nx.read_gexf),
    "net": (
        lambda graph, path: igraph.Graph(list(graph.edges)).write_pajek(path),
        "igraph",
        igraph.Graph.Read_Pajek,
    ),
    "dl": (text_writer(dl_text), "igraph", igraph.Graph.Read_DL),
    "graph": (text_writer(metis_text), "networkx, as an adjacency list", nx.read_adjlist),
    "adjlist": (nx.write_adjlist, "networkx", nx.read_adjlist),
    "json": (text_writer(lambda g: json.dumps(nx.node_link_data(g))), "networkx", load_json),
}


def written_elsewhere(suffix, n=10**4):
    write, library, load = GRAPH_FILES[suffix]
    with tempfile.TemporaryDirectory() as folder:
        write(nx.gnm_random_graph(n, 10 * n, seed=1), path := f"{folder}/g.{suffix}")
        calls = functools.partial(pn.read, path), functools.partial(load, path)
        ours, bare = np.min([list(map(cpu_seconds, calls)) for _ in range(3)], axis=0)
    return f".{suffix}, plain", n, ours, library, bare, ours / bare


def read_only_tables(suffix):
    n = 10**4 if suffix == "xlsx" else 2000
    net = pn.npso(n, m=10, communities=23, temperature=0.37, gamma=2.6, seed=1)
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/g.{suffix}"
        if suffix == "xlsx":
            pl.DataFrame(net.edges, ["source", "target"], orient="row").write_excel(path)
            kind, library = "edges", "fastexcel"
            load = functools.partial(first_sheet, path)
        else:
            np.savetxt(path, net.to_scipy().toarray(), "%d", ",")
            kind, library = "matrix", "Polars"
            load = functools.partial(pl.read_csv, path, has_header=False)
        calls = functools.partial(pn.read, path), load
        ours, bare = np.min([list(map(cpu_seconds, calls)) for _ in range(5)], axis=0)
    return f".{suffix}, {kind}", n, ours, library, bare, ours / bare


def first_sheet(path):
    return fastexcel.read_excel(path).load_sheet(0).to_polars()


def long_lists():
    rng = np.random.default_rng(1)
    plain = pl.DataFrame(rng.integers(10**6, size=(10**7, 2)), schema=["a", "b"])
    weighted = plain.with_columns(weight=rng.random(10**7))
    half, ids = weighted.head(10**7 // 2), pl.Series(rng.integers(10**12, size=10**6))
    both = pl.concat([half, half.select(a="b", b="a", weight="weight")])
    yield "Two columns", plain
    yield "With weights of 17 digits", weighted
    yield "With weights, each edge both ways", both.sample(fraction=1, shuffle=True, seed=1)
    scattered = {end: ids.gather(plain[end]) for end in "ab"}
    yield "With weights and random ids of 12 digits", weighted.with_columns(**scattered)


def main():
    machine()
    heading("Readers", "File", "n", "Ours, CPU s", "Library", "Its CPU s", "Ours / its")
    for suffix, kinds in KINDS.items():
        for kind in kinds:
            row(*isolated(functools.partial(side_by_side, suffix, kind)))
    for suffix in GRAPH_FILES:
        row(*isolated(functools.partial(written_elsewhere, suffix)))
    for suffix in "xlsx", "csv":
        row(*isolated(functools.partial(read_only_tables, suffix)))
    heading("A TSV of 10⁷ lines in random order", "Content", "Seconds")
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "edges.tsv"
        for name, table in long_lists():
            table.write_csv(path, separator="\t", include_header=False)
            row(name, best_of(lambda: pn.read(path), 8, 3, lambda: touch_memory(1.5)))


if __name__ == "__main__":
    main()
