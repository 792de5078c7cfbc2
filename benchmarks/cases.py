"""What `everything.py` times. A case makes its input for n nodes, and returns the calls.

The inputs are nobody's favourite: nPSO3 with 23 communities, m=10, T=0.37 and γ=2.6.
"""

import functools
import shutil
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

import plantednet as pn
from plantednet.core.convert.graphs import bare_igraph

CASES = {}


@dataclass
class Calls:
    ours: object
    peers: dict = field(default_factory=dict)
    command: list = None
    before: object = lambda: None  # Untimed, before each call of ours and of the peers.


def case(group, name, sizes, make):
    CASES.setdefault(group, {})[name] = sizes, make


def network(n, m=10):
    return pn.npso(
        n, m=m, communities=23, mixture="gaussian-gamma", temperature=0.37, gamma=2.6, seed=7
    )


def stored(net, folder):
    net.write(folder / "net", force=True)
    return folder / "net"


def to_networkit(net):
    import networkit

    ends = tuple(np.ascontiguousarray(column, np.uint64) for column in net.edges.T)
    graph = networkit.Graph(net.n, weighted=net.weights is not None)
    graph.addEdges((np.ones(len(net.edges)) if net.weights is None else net.weights, ends))
    return graph


def lower_triangle(net):
    ends = np.maximum(*net.edges.T), np.minimum(*net.edges.T)
    values = np.ones(len(net.edges)) if net.weights is None else net.weights
    return sparse.coo_array((values, ends), (net.n, net.n))


def plain_matrix(net):
    half = sparse.csc_array((np.ones(len(net.edges)), tuple(net.edges.T)), (net.n, net.n))
    return half + half.T


def generator(model, options, n, folder):
    import igraph
    import networkit

    makers = networkit.generators

    def lfr():
        peer = makers.LFRGenerator(n)
        peer.generatePowerlawDegreeSequence(17, 140, -2.4)
        peer.generatePowerlawCommunitySizeSequence(25, 180, -1.3)
        peer.setMu(0.37)
        peer.run()

    hyperbolic = {"NetworKit (T=0)": lambda: makers.HyperbolicGenerator(n, 14, 2.6, 0).generate()}
    degrees = pn.configuration(n, **options).degrees.tolist() if model == "configuration" else None
    size = n // 4
    chances = np.where(np.eye(4, dtype=bool), 12 / (size - 1), 4 / (n - size)).tolist()
    peers = {
        "pso": hyperbolic,
        "npso": hyperbolic,
        "lfr": {"NetworKit": lfr},
        "barabasi_albert": {
            "NetworKit": lambda: makers.BarabasiAlbertGenerator(7, n).generate(),
            "igraph": lambda: igraph.Graph.Barabasi(n, 7),
        },
        "configuration": {
            "NetworKit": lambda: makers.EdgeSwitchingMarkovChainGenerator(
                degrees, False, 1
            ).generate()
        },
        "girvan_newman": {"igraph": lambda: igraph.Graph.SBM(chances, [size] * 4)},
    }
    return Calls(
        lambda: getattr(pn, model)(n, **options, seed=1, threads=1),
        peers.get(model, {}),
        generate_command(model, options, n, folder),
    )


def generate_command(model, options, n, folder):
    line = ["generate", model, "--n", n, "--threads", 1, "--out", folder / "net", "--force"]
    for key, value in options.items():
        line += ["--" + key.replace("_", "-"), *[value] * (value is not True)]
    return line


LARGE, MEDIUM, SMALL = (1000, 10**5, 10**6), (1000, 10**4, 10**5), (1000, 3000, 30_000)
_DEGREES = {"mean_degree": 17, "max_degree": 140, "gamma": 2.4}
for _model, _sizes, _options in [
    ("pso", LARGE, {"m": 7, "gamma": 2.6, "temperature": 0}),
    ("npso", LARGE, {"m": 7, "gamma": 2.6, "temperature": 0.37, "communities": 23}),
    ("gpa", LARGE, {"m": 7, "attractiveness": 0.3}),
    (
        "lfr",
        MEDIUM,
        _DEGREES
        | {"mixing": 0.37, "size_exponent": 1.3, "min_community": 25, "max_community": 180},
    ),
    ("configuration", LARGE, _DEGREES),
    ("barabasi_albert", LARGE, {"m": 7}),
    ("evolutionary", SMALL, {"m": 7}),
    ("girvan_newman", LARGE, {}),
]:
    case("generators", _model, _sizes, functools.partial(generator, _model, _options))


def measure(name, m, n, folder):
    import networkit as nk

    net = network(n, m)
    by_igraph = {
        "clustering": lambda g: g.transitivity_avglocal_undirected("zero"),
        "transitivity": lambda g: g.transitivity_undirected(),
        "assortativity": lambda g: g.assortativity_degree(),
        "path_length": lambda g: g.average_path_length(),
        "planted_modularity": lambda g: g.modularity(net.labels.tolist()),
    }
    by_networkit = {
        "clustering": lambda g: nk.centrality.LocalClusteringCoefficient(g, True).run().scores(),
        "transitivity": lambda g: nk.globals.ClusteringCoefficient.exactGlobal(g),
        "assortativity": lambda g: nk.correlation.Assortativity(g, net.degrees.tolist()).run(),
    }
    peers = {}
    if name in by_igraph:
        peers["igraph"] = lambda: by_igraph[name](bare_igraph(net))
    if name in by_networkit:
        peers["NetworKit"] = lambda: by_networkit[name](to_networkit(net))
    if name == "powerlaw_exponent":
        peers["igraph"] = lambda: __import__("igraph").power_law_fit(
            net.degrees.tolist(), p_precision=0.49
        )
    names = [name] if name else []
    return Calls(
        lambda: pn.measure(net, names or None, seed=1, threads=1),
        peers,
        ["measure", stored(net, folder), *names, "--threads", 1],
    )


for _name in ["mixing", "planted_modularity", "clustering", "transitivity", "assortativity"]:
    case("measures", _name, LARGE, functools.partial(measure, _name, 10))
for _name in "lcp_correlation", "powerlaw_exponent", "":
    case("measures", _name or "all cheap ones", LARGE, functools.partial(measure, _name, 10))
case("measures", "path_length", (200, 1000, 10_000), functools.partial(measure, "path_length", 10))
for _name in [
    "powerlaw_p",
    "modularity",
    "structural_consistency",
    "omega",
    "sigma",
    "rich_club_p",
]:
    case("measures", f"{_name} (m=5)", (30, 50, 500), functools.partial(measure, _name, 5))


def score(name, n, folder):
    import clustering_mi
    import igraph
    from sklearn import metrics

    rng, groups = np.random.default_rng(1), int(n**0.5)
    truth = rng.choice(groups, n, p=rng.dirichlet(np.ones(groups)))
    found = np.where(
        rng.random(n) < 0.3, rng.choice(groups, n, p=rng.dirichlet(np.ones(groups))), truth
    )
    peers = {
        "nmi": {
            "scikit-learn": metrics.normalized_mutual_info_score,
            "igraph": lambda a, b: igraph.compare_communities(a.tolist(), b.tolist(), "nmi"),
        },
        "ami": {"scikit-learn": metrics.adjusted_mutual_info_score},
        "ari": {
            "scikit-learn": metrics.adjusted_rand_score,
            "igraph": lambda a, b: igraph.compare_communities(
                a.tolist(), b.tolist(), "adjusted_rand"
            ),
        },
        "rmi": {"clustering-mi": clustering_mi.normalized_mutual_information},
    }.get(name, {})
    np.savetxt(folder / "found.tsv", np.column_stack([np.arange(n), found]), "%d")
    return Calls(
        lambda: pn.score(truth, found, name),
        {peer: functools.partial(call, found, truth) for peer, call in peers.items()},
        [
            "score",
            stored(pn.Network.from_edges([(0, 1)], n, truth), folder),
            folder / "found.tsv",
            "--scores",
            name,
        ],
    )


for _name in "nmi", "ami", "ari", "rmi", "ecs":
    case("scores", _name, LARGE, functools.partial(score, _name))


def file(suffix, kind, reading, n, folder):
    import igraph
    import networkit as nk
    import polars
    import scipy.io

    edges, rng = network(n).edges, np.random.default_rng(1)
    words = [f"gene_{number:x}" for number in rng.permutation(n)] if kind == "words" else None
    net = pn.Network(
        n,
        edges,
        weights=rng.random(len(edges)) if kind == "weights" else None,
        names=words and np.array(words, object),
    )
    path, weighted = folder / f"g.{suffix}", kind == "weights"
    name, graph = str(path), igraph.Graph
    if reading:
        net.write(path, force=True)
        peers = {
            "tsv": {
                "NetworKit": lambda: nk.graphio.EdgeListReader("\t", 0, "#", not words).read(name),
                "igraph": lambda: (graph.Read_Ncol if kind else graph.Read_Edgelist)(name),
            },
            "parquet": {
                "Polars + NetworKit": lambda: to_networkit(
                    pn.Network(n, polars.read_parquet(path).to_numpy())
                )
            },
            "gml": {"igraph": lambda: graph.Read_GML(name)},
            "graphml": {"igraph": lambda: graph.Read_GraphML(name)},
            "mtx": {"SciPy": lambda: scipy.io.mmread(path).tocsr()},
            "mat": {
                "SciPy + NetworKit": lambda: nk.GraphFromCoo(
                    sparse.coo_matrix(sparse.triu(scipy.io.loadmat(path)["x"])), n
                ),
                "SciPy, to a bare matrix": lambda: scipy.io.loadmat(path),
            },
        }
        return Calls(lambda: pn.read(path), peers[suffix], ["measure", path, "assortativity"])

    field = "real" if weighted else "pattern"
    peers = {
        "tsv": {
            "NetworKit": lambda: nk.graphio.EdgeListWriter("\t", 0).write(to_networkit(net), name)
        },
        "gml": {"igraph": lambda: bare_igraph(net).write_gml(name)},
        "graphml": {"igraph": lambda: bare_igraph(net).write_graphml(name)},
        "mtx": {
            "SciPy": lambda: scipy.io.mmwrite(
                name, lower_triangle(net), None, field, None, "symmetric"
            )
        },
        "mat": {"SciPy": lambda: scipy.io.savemat(name, {"x": plain_matrix(net)})},
    }
    command = ["generate", "barabasi_albert", "--n", n, "--out", path, "--force"]
    return Calls(
        lambda: net.write(path),
        peers.get(suffix, {}),
        None if kind else command,
        before=functools.partial(path.unlink, missing_ok=True),
    )


def whole_folder(format, reading, n, folder):
    write = functools.partial(network(n).write, folder / "net", format=format, force=True)
    write()
    if reading:
        return Calls(lambda: pn.read(folder / "net"), command=["measure", folder / "net", "mixing"])
    return Calls(write, command=generate_command("npso", {"m": 10, "format": format}, n, folder))


for _reading, _verb in (True, "read"), (False, "write"):
    for _suffix in "tsv", "parquet", "mtx", "mat", "gml", "graphml":
        _sizes = MEDIUM if "ml" in _suffix else LARGE
        _kinds = {
            "tsv": ["weights", "words"],
            "gml": ["weights"],
            "graphml": ["weights"],
            "mtx": ["weights"],
        }
        for _kind in ["", *_kinds.get(_suffix, [])[: 2 if _reading else 1]]:
            _name = f"{_verb} .{_suffix}" + f", {_kind}" * bool(_kind)
            case("files", _name, _sizes, functools.partial(file, _suffix, _kind, _reading))
    for _format in "tsv", "lfr":
        case(
            "files",
            f"{_verb} a {_format} folder",
            LARGE,
            functools.partial(whole_folder, _format, _reading),
        )


def conversion(library, outwards, n, folder):
    import igraph
    import networkx
    from scipy import sparse

    net = pn.Network(n, network(n).edges)
    convert = getattr(net, f"to_{library}")
    if not outwards:
        return Calls(functools.partial(pn.Network.from_graph, convert()))
    both = np.concatenate([net.edges, net.edges[:, ::-1]]).T
    plain = {
        "igraph": lambda: igraph.Graph(n, net.edges),
        "networkx": lambda: networkx.Graph(net.edges.tolist()),
        "scipy": lambda: sparse.csr_array((np.ones(both.shape[1]), tuple(both)), (n, n)),
    }
    return Calls(convert, {f"{library}'s constructor": plain[library]})


for _library in "igraph", "networkx", "scipy":
    for _outwards, _word in (True, "to"), (False, "from"):
        case(
            "conversions",
            f"{_word} {_library}",
            MEDIUM,
            functools.partial(conversion, _library, _outwards),
        )


def predictor(name, n, folder):
    import networkit as nk
    import networkx as nx

    net = network(n, m=5)
    spec, out = folder / "links.toml", folder / "results"
    spec.write_text(
        f'task = "links"\nreplicates = 1\nmethods = ["{name}"]\n[[networks]]\nfile = "net"\n'
    )
    stored(net, folder)
    calls = Calls(
        lambda: pn.predict(net, name, seed=1),
        command=["run", spec, "--out", out, "--workers", 1],
        before=functools.partial(shutil.rmtree, out, ignore_errors=True),
    )
    by_networkx = {
        "common_neighbours": lambda g, pairs: (
            len(nx.common_neighbors(g, *pair)) for pair in pairs
        ),
        "jaccard": nx.jaccard_coefficient,
        "adamic_adar": nx.adamic_adar_index,
        "resource_allocation": nx.resource_allocation_index,
    }
    indices = "CommonNeighborsIndex", "JaccardIndex", "AdamicAdarIndex", "ResourceAllocationIndex"
    if name in by_networkx:
        # The peers are spared the search for the pairs that have a common neighbour.
        pairs, graph, other = calls.ours()[0].tolist(), net.to_networkx(), to_networkit(net)
        index = getattr(nk.linkprediction, dict(zip(by_networkx, indices, strict=True))[name])
        calls.peers["networkx"] = lambda: list(by_networkx[name](graph, pairs))
        calls.peers["NetworKit"] = lambda: index(other).runOn(pairs)
    return calls


for _name in "common_neighbours", "jaccard", "adamic_adar", "resource_allocation", "cra":
    case("predictors", _name, (300, 2000, 20_000), functools.partial(predictor, _name))
for _name in "structural_perturbation", "hyperbolic_distance":
    case("predictors", _name, (100, 150, 1500), functools.partial(predictor, _name))


def cover_score(name, n, folder):
    net = pn.lfr(n, mean_degree=10, overlapping_nodes=n // 5, memberships=3, seed=1)
    found = pn.detect(net, "leiden", seed=1)
    peers = {}
    if name == "onmi":
        import networkit as nk

        def cover(rows):
            result = nk.Cover(n)
            result.setUpperBound(int(rows[:, 1].max()) + 1)
            for node, community in rows.tolist():
                result.addToSubset(community, node)
            return result

        sides = net.membership_rows(), np.column_stack([np.arange(n), found])
        distance = nk.community.OverlappingNMIDistance().getDissimilarity
        peers["NetworKit"] = lambda: distance(nk.Graph(n), *map(cover, sides))
    np.savetxt(folder / "found.tsv", np.column_stack([np.arange(n), found]), "%d")
    command = ["score", stored(net, folder), folder / "found.tsv", "--scores", name]
    return Calls(lambda: pn.score(net, found, name), peers, command)


def extended(model, options, n, folder):
    return Calls(
        lambda: model(n, **options(n), seed=1, threads=1),
        command=generate_command(model.__name__, options(n), n, folder),
    )


for _name in "onmi", "omega_index":
    case("scores", _name, MEDIUM, functools.partial(cover_score, _name))
for _name, _model, _options in [
    ("npso by mixing", pn.npso, lambda n: {"m": 7, "communities": 23, "mixing": 0.6}),
    ("npso with overlap", pn.npso, lambda n: {"m": 7, "communities": 23, "overlap": 0.1}),
    ("lfr with overlap", pn.lfr, lambda n: {"overlapping_nodes": n // 5, "memberships": 3}),
    ("lfr, weighted", pn.lfr, lambda n: {"weight_mixing": 0.2}),
    ("lfr, directed", pn.lfr, lambda n: {"directed": True}),
]:
    case("generators", _name, LARGE, functools.partial(extended, _model, _options))
