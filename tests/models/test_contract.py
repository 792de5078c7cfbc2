"""What every model promises, and what a new one gets for free."""

import inspect
import json
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from helpers import assert_simple

import plantednet as pn
from plantednet.models.definition import Recipe, model
from plantednet.models.table import MODELS, get_model

FIELDS = "edges", "labels", "weights", "angles", "radii"


@pytest.fixture(params=MODELS.built_in)
def entry(request):
    return MODELS[request.param]


@pytest.fixture
def options(entry):
    """Those of its example in the command's help."""
    words = shlex.split(entry.example)
    return {
        flag[2:].replace("-", "_"): value if value.isalpha() else json.loads(value)
        for flag, value in zip(words[::2], words[1::2], strict=True)
    }


def same(first, second):
    return all(np.array_equal(getattr(first, field), getattr(second, field)) for field in FIELDS)


def test_the_graph_is_simple_and_depends_on_the_seed_alone(entry, options):
    net = entry.call(**options, seed=1, threads=1)
    assert_simple(net)
    assert same(net, entry.generate(options | {"seed": 1, "threads": 3}))
    assert not same(net, entry.call(**options, seed=2))


def test_the_stored_record_replays(entry, options):
    net = entry.call(**options, seed=3)
    record = json.loads(json.dumps(net.provenance))
    assert (record["model"], record["versions"]["generator"]) == (entry.name, entry.version)
    assert record["parameters"] == entry.plan(options).parameters
    assert same(net, pn.replay(record))


def test_declared_abilities_are_true(entry, options):
    net, recipe = entry.call(**options, seed=1), entry.plan(options)
    assert recipe.has_communities == (net.labels is not None or net.memberships is not None)
    assert recipe.overlapping == (net.memberships is not None)
    assert entry.has_coordinates == (net.angles is not None) == (net.radii is not None)
    if entry.streams:
        edges = np.concatenate(list(pn.edge_chunks(entry.name, **options, seed=1)))
        assert sorted(np.sort(edges).tolist()) == sorted(np.sort(net.edges).tolist())
    else:
        with pytest.raises(pn.InputError, match="stream"):
            pn.edge_chunks(entry.name, **{"n": 128} | options)


def test_the_public_call_documents_each_option(entry):
    assert getattr(pn, entry.name) is entry.call
    assert get_model(entry.name.replace("_", "-")) is entry.call.entry is entry
    signature, text = inspect.signature(entry.call), entry.call.__doc__
    assert list(signature.parameters) == list(entry.options)
    assert signature.return_annotation is pn.Network
    assert text.startswith(entry.summary + "\n")
    assert entry.references[0].short in text
    for name, option in entry.options.items():
        assert option.note.help.endswith(".")
        assert Any not in option.kinds
        assert f"\n{name} : {option.type_text}" in text


def test_unknown_and_bad_options_are_refused_by_name(entry, options):
    with pytest.raises(pn.InputError, match=f"Unknown {entry.name} option 'colour'"):
        entry.call(**options, colour=1)
    for name, option in entry.options.items():
        limits = option.note.limits
        outside = [bound + (1 if side in ("le", "lt") else -1) for side, bound in limits]
        for value in "nonsense", *outside, *([True, np.nan, np.inf] if limits else []):
            with pytest.raises(pn.InputError, match=rf"\b{name}\b"):
                entry.call(**options | {name: value})


@pytest.mark.parametrize(
    ("name", "one_value", "axis"),
    [
        ("m", 4, [4, 5]),
        ("centres", [0, 2], [[0, 2], [1, 3]]),
        ("spread", 0.1, [0.1, 0.2]),
        ("spread", None, [[0.1, 0.2, 0.3]]),
        ("mixture", "gaussian", ["gaussian", "gaussian-gamma"]),
        ("mixture", [0, 3, 1], [[0, 3, 1]]),
        ("mixture", [{"distribution": "norm"}], [[{"distribution": "norm"}]]),
    ],
)
def test_a_list_by_nature_is_not_an_axis(name, one_value, axis):
    option = MODELS["npso"].options[name]
    assert option.is_axis(axis)
    assert not option.is_axis(one_value)


def test_only_paths_are_input_files():
    lfr = MODELS["lfr"]
    assert (lfr.file_options, MODELS["npso"].file_options) == (("base",), ())
    for base in "ba", {"model": "npso"}, pn.Network.from_edges([(0, 1)]):
        assert lfr.input_files({"base": base}) == {}
    assert lfr.input_files({"base": "./a.tsv", "n": "5"}) == {"base": "./a.tsv"}
    assert lfr.input_files({"base": Path("ba")}) == {"base": "ba"}


def test_the_table_loads_no_heavy_library():
    heavy = "{'numba', 'scipy', 'polars', 'igraph', 'pydantic'}"
    code = f"import sys, plantednet.models.table; print({heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_model_needs_only_its_options_and_a_recipe():
    @model(version=1)
    def path(length: int = 3):
        edges = [(node, node + 1) for node in range(length)]
        return Recipe(lambda seed, threads: pn.Network.from_edges(edges))

    net = path(5, seed=7, threads=2)
    assert (net.n, net.provenance["parameters"], net.provenance["seed"]) == (6, {"length": 5}, 7)
    assert list(inspect.signature(path).parameters) == ["length", "seed", "threads"]
    with pytest.raises(pn.InputError, match="length='x'"):
        path("x")
    with pytest.raises(TypeError):
        path(1, length=2)


def test_a_model_that_wraps_another_has_its_own_record():
    @model(version=9)
    def wrapper():
        return Recipe(lambda seed, _: pn.lfr(base=pn.npso(200, m=6, seed=1), seed=seed + 1))

    record = wrapper(seed=1).provenance
    assert (record["model"], record["parameters"], record["seed"]) == ("wrapper", {}, 1)
    assert "replay_with" not in record


@pytest.mark.parametrize("result", [Recipe(lambda seed, threads: [(0, 1)]), [(0, 1)]])
def test_a_model_that_gives_something_else_is_named(result):
    @model(version=1)
    def faulty():
        return result

    with pytest.raises(pn.InputError, match=r"'faulty' is broken.*not list"):
        faulty()


@pytest.mark.parametrize("options", [{}, {"n": 10}])
def test_a_base_model_must_state_its_number_of_nodes(options, monkeypatch):
    @model(version=1)
    def twice(n: int | None = None):
        return Recipe(lambda seed, threads: pn.barabasi_albert(2 * (n or 10), m=2, seed=seed))

    monkeypatch.setitem(MODELS.built_in, "twice", twice.entry)
    with pytest.raises(pn.InputError, match="give that as base"):
        pn.lfr(base={"model": "twice", **options}, seed=1)
