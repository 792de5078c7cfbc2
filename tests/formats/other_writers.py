"""For each format that is only read, a file with all that it can hold, as others write it."""

import json
import zipfile

import networkx as nx
import pandas as pd


def weights(net, form=" {}"):
    return [""] * len(net.edges) if net.weights is None else list(map(form.format, net.weights))


def numbered_edges(net):
    return [f"{u + 1} {v + 1}{w}" for (u, v), w in zip(net.edges, weights(net), strict=True)]


def names(net):
    return list(range(net.n)) if net.names is None else net.names.tolist()


def save(path, *lines):
    path.write_text("\n".join([*lines, ""]), "utf-8")


def pajek(net, path):
    nodes = [f'{i + 1} "{name}"' for i, name in enumerate(names(net))]
    section = "*Arcs" if net.directed else "*Edges"
    save(path, f"*Vertices {net.n}", *nodes, section, *numbered_edges(net))


def dl(net, path):
    labels = ",".join(f'"{name}"' for name in names(net))
    save(path, f"DL n={net.n} format=edgelist1", "labels:", labels, "data:", *numbered_edges(net))


def konect(net, path):
    kind = "unweighted" if net.weights is None else "posweighted"
    save(path, f"% {'a' * net.directed}sym {kind}", *numbered_edges(net))


def metis(net, path):
    lines = [""] * net.n
    for (u, v), weight in zip(net.edges, weights(net), strict=True):
        lines[u] += f" {v + 1}{weight}"
        lines[v] += f" {u + 1}{weight}"
    save(path, f"{net.n} {len(net.edges)} {net.weights is not None:d}", *lines)


def adjlist(net, path):
    called = [f'"{name}"' for name in names(net)]
    targets = (net.edges[net.edges[:, 0] == node, 1] for node in range(net.n))
    save(path, *(" ".join(called[i] for i in (u, *ends)) for u, ends in enumerate(targets)))


def node_link(net, path):
    save(path, json.dumps(nx.node_link_data(net.to_networkx(), edges="links")))


def matrix(net, path):
    values = net.to_scipy().toarray()
    pd.DataFrame(values, names(net), names(net)).to_csv(path)


def frames(net):
    graph = net.to_networkx()
    nodes = pd.DataFrame([{"id": node, **values} for node, values in graph.nodes.items()])
    edges = pd.DataFrame(net.edges, columns=["source", "target"]).map(names(net).__getitem__)
    return {
        "nodes": nodes,
        "edges": edges if net.weights is None else edges.assign(weight=net.weights),
    }


def excel(net, path):
    with path.open("wb") as file, pd.ExcelWriter(file, engine="xlsxwriter") as book:
        for name, frame in frames(net).items():
            # As text, since XlsxWriter keeps only 16 digits of a number.
            exact = frame.astype(dict.fromkeys(frame.select_dtypes(float), str))
            exact.to_excel(book, sheet_name=name, index=False)


def tables(net, path):
    with zipfile.ZipFile(path, "w") as archive:
        for name, frame in frames(net).items():
            archive.writestr(f"{name}.csv", frame.to_csv(index=False))


WRITERS = {
    "json": node_link,
    **{
        write.__name__: write
        for write in (pajek, dl, konect, metis, adjlist, matrix, excel, tables)
    },
}
