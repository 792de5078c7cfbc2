"""What every task, method and score promises."""

import contextlib
from dataclasses import replace

import numpy as np
import pytest
from helpers import required_options

import plantednet as pn
from plantednet.tasks.table import TASKS

METHODS = [(task, entry) for task in TASKS.values() for entry in task.methods.built_in.values()]
SCORES = [(task, entry) for task in TASKS.values() for entry in task.scores.values()]


def names(value):
    return value.name


@pytest.fixture(scope="module")
def network():
    return pn.npso(150, m=6, communities=4, temperature=0.3, spread=0.1, seed=1)


def answer(problem, method, seed=1):
    returned = method.prepare(problem.shown_to(method), required_options(method))(seed)
    return problem.accept(returned, contextlib.nullcontext)


def beats_guessing(task, problem, real, score):
    """Whether the answer is better than each of 20 random ones."""
    rng, n = np.random.default_rng(1), problem.network.n
    guesses = (
        rng.integers(4, size=n) if task.needs_labels else rng.random((n, n)) for _ in range(20)
    )
    answers = [real, *(problem.accept(guess, contextlib.nullcontext) for guess in guesses)]
    values = np.array([problem.score(given, [score.name])[score.name] for given in answers])
    values *= 1 if score.higher_is_better else -1
    return values[0] > values[1:].max()


def same(first, second):
    return all(np.array_equal(first[key], second[key]) for key in first)


@pytest.mark.parametrize("task", TASKS.values(), ids=names)
def test_a_task_shows_methods_nothing_but_a_shuffled_graph(task, network):
    shown = task.problem(network, 1).shown
    assert (shown.n, shown.labels, shown.angles, shown.provenance) == (150, None, None, {})
    assert abs(np.corrcoef(shown.degrees, network.degrees)[0, 1]) < 0.3
    assert np.array_equal(shown.edges, task.problem(network, 1).shown.edges)
    assert not np.array_equal(shown.edges, task.problem(network, 2).shown.edges)
    assert {*task.usual_scores, *task.usual_cover_scores} <= task.scores.keys()
    assert all(option.note.help for option in task.options.values())


@pytest.mark.parametrize(("task", "method"), METHODS, ids=names)
def test_a_method_repeats_beats_chance_and_is_documented(task, method, network):
    problem = task.problem(network, 1)
    edges, first = problem.shown.edges.copy(), answer(problem, method)
    assert same(first, answer(problem, method)) and np.array_equal(edges, problem.shown.edges)
    usual = task.usual_cover_scores if method.finds_covers else task.usual_scores
    assert beats_guessing(task, problem, first, task.scores[usual[0]])
    assert method.summary and method.references
    for name, option in method.options.items():
        assert option.note.help
        with pytest.raises(pn.InputError, match=name):
            method.prepare(network, required_options(method) | {name: "nonsense"})
    for name in required_options(method):
        with pytest.raises(pn.InputError, match=f"{name} is required"):
            method.prepare(network, {})
    with pytest.raises(pn.InputError, match=f"Unknown {method.name} option"):
        method.prepare(network, {"nonsense": 1})


@pytest.mark.parametrize(("task", "method"), METHODS, ids=names)
def test_a_method_uses_what_it_declares_and_no_more(task, method):
    network = pn.pso(150, m=3, temperature=0.5, seed=1)  # No answer is plain enough to be stable.
    weights = np.random.default_rng(1).lognormal(0, 3, len(network.edges))
    plain = answer(task.problem(network, 1), method)
    for use, change in ("weights", {"weights": weights}), ("direction", {"directed": True}):
        changed = replace(network, **change)
        if use in method.uses:  # One run may reach the same optimum either way.
            both = task.problem(network, 1), task.problem(changed, 1)
            assert not all(same(*(answer(p, method, seed) for p in both)) for seed in (1, 2, 3))
        else:
            assert same(plain, answer(task.problem(changed, 1), method))
        assert method.ignores(changed) == ([] if use in method.uses else [use])


@pytest.mark.parametrize(("task", "score"), SCORES, ids=names)
def test_a_score_prefers_a_real_answer_to_a_random_one(task, score, network):
    problem = task.problem(network, 1)
    assert beats_guessing(
        task, problem, answer(problem, task.methods[task.usual_methods[0]]), score
    )
    assert score.summary and score.label


@pytest.mark.parametrize("score", TASKS["communities"].scores.values(), ids=names)
def test_a_score_takes_covers_if_it_says_so(score):
    cover = [{0, 1, 2}, {2, 3, 4}]
    if score.takes == "covers":
        assert pn.score(cover, cover, score.name) == {score.name: pytest.approx(1)}
    elif score.takes == "network":
        bow_tie = pn.Network.from_edges([(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (2, 4)])
        assert 0 < pn.score(bow_tie, cover, score.name)[score.name] < 1
    else:
        with pytest.raises(pn.InputError, match="several communities"):
            pn.score(cover, cover, score.name)
