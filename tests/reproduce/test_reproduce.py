import itertools
import json
import math
import statistics

import polars as pl
import pytest

from plantednet.experiments.plan import Plan
from plantednet.experiments.spec import load
from plantednet.reproduce import npso_claims
from plantednet.reproduce import papers as reproduce
from plantednet.reproduce.claims import Claim, Judge, Means, near


@pytest.mark.parametrize(
    ("value", "margin", "verdict"),
    [
        (1, 0.5, "agrees"),
        (1.9, 0.5, "undecided"),
        (3, 0.5, "does not reproduce"),
        (1.9, math.nan, "agrees"),
    ],
)
def test_verdicts(value, margin, verdict):
    assert Claim("", "", "", "", value, margin, *near(1, 1)).verdict == verdict


def test_a_statistics_margin_follows_from_the_replicates():
    rows = pl.DataFrame({"x": [1, 1, 2, 2], "y": [0.0, 2.0, 10.0, 12.0]})
    judge = Judge((Means.of(rows, ["x"], ["y"]),))
    judge.trend("y falls", "y", "x", rises=False)
    (claim,) = judge.claims
    assert (claim.value, claim.verdict) == (10, "does not reproduce")
    assert claim.margin == pytest.approx(1.96 * math.sqrt(2), rel=0.25)


def test_a_medians_error_is_that_of_all_resamples():
    values = [0.0, 1.0, 3.0, 10.0]
    grid = Means.of_medians(pl.DataFrame({"x": 1, "y": values}), ["x"], "y")
    exact = statistics.pstdev(map(statistics.median, itertools.product(values, repeat=4)))
    assert grid.values["y"].tolist() == [2]
    assert grid.errors["y"][0] == pytest.approx(exact, rel=0.1)


def test_rich_clubs_are_judged_by_the_mean_and_by_the_median():
    axes = ["mixture", "communities", "n", "m", "temperature"]
    settings = itertools.product([0], [5], [100, 500], [5], [0, 0.3, 0.6, 0.9])
    rows = [(*setting, p) for setting in settings for p in [0.0] * 8 + [0.3] * 2]
    table = pl.DataFrame(rows, [*axes, "rich_club_p"], orient="row")
    claims = npso_claims.about_rich_clubs(table, axes)
    assert [(claim.text.split("(")[1], claim.value) for claim in claims] == [
        ("mean p)", 0),
        ("mean p)", 0.75),
        ("median p)", 1),
        ("median p)", 0),
    ]


@pytest.mark.parametrize(
    ("paper", "part", "rows"),
    [("npso", "detection", 5760), ("npso", "nulls", 6240), ("orman-labatut", "detection", 11_400)],
)
def test_full_scale_has_the_papers_counts(paper, part, rows):
    assert Plan.of(load(reproduce.scaled_experiment(paper, part, "full"))).row_count == rows


@pytest.mark.slow
def test_the_2018_paper_end_to_end(tmp_path):
    claims = reproduce.reproduce("npso", tmp_path, "quick")
    verdicts = {claim.text: claim.verdict for claim in claims}
    assert verdicts["Mixing and modularity are anticorrelated"] == "agrees"
    assert verdicts["LCP-correlation is high in every nPSO setting"] == "agrees"
    assert len(json.loads((tmp_path / "npso.json").read_text())["claims"]) == len(claims)
    assert (tmp_path / "report.html").read_text().count("<img") == 15


def test_the_2010_paper_end_to_end_on_small_networks(tmp_path, monkeypatch):
    scaled = reproduce.scaled_experiment

    def smaller(*arguments):
        experiment = scaled(*arguments)
        return experiment | {"networks": [table | {"n": 1000} for table in experiment["networks"]]}

    monkeypatch.setattr(reproduce, "scaled_experiment", smaller)
    claims = reproduce.reproduce("orman-labatut", tmp_path, "quick")
    assert {claim.text: claim.verdict for claim in claims}["NMI falls with μ"] == "agrees"
    assert (tmp_path / "report.html").read_text().count("<img") == 4
    with pytest.raises(ValueError, match="already holds"):
        reproduce.reproduce("npso", tmp_path, "quick")
