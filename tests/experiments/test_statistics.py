from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scikit_posthocs
from made_up_results import made_up, two_benchmarks
from scipy import stats

from plantednet.experiments.results import Results
from plantednet.experiments.statistics import selection
from plantednet.experiments.statistics.contest import Contest, holm
from plantednet.experiments.statistics.friedman import MeanRanks, mean_ranks
from plantednet.experiments.statistics.means import Strata, mean_and_margin
from plantednet.experiments.statistics.nulls import null_table
from plantednet.experiments.statistics.pairwise import pairwise_frame, pairwise_table
from plantednet.experiments.statistics.ranking import describe_test, ranking_frame, ranking_table
from plantednet.experiments.statistics.scaling import slopes

STORED = Path(__file__).parents[1] / "stored"
SETTING, METHOD = pl.col("setting"), pl.col("method")


def strata(sizes):
    return Strata(np.repeat(np.arange(len(sizes)), sizes))


def test_one_setting_is_students_test_and_two_are_welchs():
    values = np.random.default_rng(1).normal(0.3, np.repeat([1, 3], 6))
    for sizes in [12], [1] * 12:
        estimate = strata(sizes).estimate(values)
        assert estimate.p == pytest.approx(stats.ttest_1samp(values, 0).pvalue)
        assert estimate.margin == pytest.approx(stats.sem(values) * stats.t.ppf(0.975, 11))
    for first in 6, 3:  # The plain mean weighs each setting by its replicates.
        a, b = values[:first] * first / 12, values[first:] * (12 - first) / 12
        welch = stats.ttest_ind(a, -b, equal_var=False)
        estimate = strata([first, 12 - first]).estimate(values)
        assert estimate.p == pytest.approx(welch.pvalue)
        assert estimate.mean + estimate.margin == pytest.approx(welch.confidence_interval().high)


@pytest.mark.parametrize(
    ("sizes", "lowest"),
    [([5, 5, 5], 0.038), ([3, 10, 6], 0.038), ([6, 1, 4], 0), ([1, 1, 8], 0), ([1, 2, 1], 0)],
)
def test_intervals_cover(sizes, lowest):
    rng, groups = np.random.default_rng(2), strata(sizes)
    for means in np.repeat([-5, 0, 5], sizes), np.zeros(sum(sizes)):
        draws = rng.normal(means, np.repeat([1, 2, 1], sizes), (4000, sum(sizes)))
        estimates = map(groups.estimate, draws)
        missed = np.mean([abs(each.mean - means.mean()) > each.margin for each in estimates])
        assert lowest <= missed <= 0.062


def test_empty_values_are_left_out_and_single_replicates_have_no_interval():
    rows = pl.DataFrame({"setting": [0, 0, 0, 1], "x": [1.0, 3.0, None, float("nan")]})
    assert mean_and_margin(rows, "x") == pytest.approx((2, stats.t.ppf(0.975, 1)))
    assert np.isnan(mean_and_margin(rows[2:], "x")).all()
    mean, margin = mean_and_margin(rows[:2].with_columns(setting=pl.Series([0, 1])), "x")
    assert mean == 2 and np.isnan(margin)


@pytest.mark.parametrize(
    ("task", "printed"),
    [
        (
            "communities",
            [
                "1|louvain|0.862 ± 0.028|0.893||0.000222|9|0",
                "2|label_propagation|0.573 ± 0.042|0.577||0.000128|4|0",
                "3|=broken|0.000 ± 0.000|0.000||–|–|15",
            ],
        ),
        (
            "links",
            [
                "1|common_neighbours|0.122 ± 0.247|0.152|0.809|#2|0.000192|0",
                "2|cra|0.099 ± 0.166|0.120|0.713|#1|0.000269|0",
            ],
        ),
    ],
)
def test_stored_rankings_are_as_their_release_printed_them(task, printed):
    table = ranking_table(Results.read(STORED / f"results-v1-{task}"))
    assert ["|".join(row.values()) for row in table] == printed


def test_holm_matches_scikit_posthocs():
    samples = np.random.default_rng(7).normal(np.arange(6)[:, None] / 3, 1, (6, 10))
    raw, adjusted = (
        scikit_posthocs.posthoc_ttest(samples, p_adjust=how).to_numpy()[np.triu_indices(6, 1)]
        for how in (None, "holm")
    )
    assert holm(raw) == pytest.approx(adjusted)


def test_pairs_match_scipy():
    rng = np.random.default_rng(3)
    scores = {name: rng.normal(i * 0.08, 0.1, 15) for i, name in enumerate("abcde")}
    results = made_up(scores, [15])
    pairs = pairwise_frame(results)
    tests = [stats.ttest_rel(scores[a], scores[b]) for a, b in pairs[:, :2].rows()]
    assert pairs["p"].to_list() == pytest.approx([test.pvalue for test in tests])
    assert np.allclose(pairs["low", "high"], [test.confidence_interval() for test in tests])
    assert (pairs["difference"] > 0).all()
    adjusted = holm(pairs["p"].to_numpy())
    rejected = adjusted <= 0.05
    assert pairs["p_holm"].to_list() == pytest.approx(adjusted)
    assert 0 < rejected.sum() < 10
    assert [row["verdict"] == "better" for row in pairwise_table(results)] == list(rejected)
    assert ranking_frame(results)["tied_with"].list.len().sum() == 2 * (~rejected).sum()


def test_each_benchmark_has_its_own_ranking_and_a_shared_setting_counts_once():
    scores = {"a": np.repeat([0.9, 0.5, 0.1], 2), "b": np.repeat([0.2, 0.5, 0.5], 2)}
    results = made_up(scores, [2] * 3, benchmarks=two_benchmarks([0, 1], [1, 2]))
    ranked = [ranking_frame(results, None, b) for b in (None, *results.benchmarks)]
    assert [frame["method"][0] for frame in ranked] == ["a", "a", "b"]
    assert [frame["ami"][0] for frame in ranked] == pytest.approx([0.5, 0.7, 0.5])


def test_a_cover_cannot_gain_from_its_missing_scores():
    scores = {"cover": [1, 1, np.nan, np.nan], "plain": [0.9, 0.9, 0.1, 0.1]}
    results = replace(made_up(scores, [2, 2], {"nmi": pl.col("ami")}), scores=["ami", "nmi"])
    first, last = ranking_table(results)
    assert (first["method"], first["nmi"]) == ("plain", "0.500")
    assert (last["#"], last["ami"], last["nmi"]) == ("–", "–", "–")
    assert "2 of 4 networks" in last["not ranked, because"]
    [alone] = ranking_table(made_up({"cover": scores["cover"]}, [2, 2]))
    assert alone["ami"] == "–"
    assert pairwise_frame(results).is_empty()


def test_nulls_count_only_without_a_truth_and_failing_there_does_not_help():
    fails = (METHOD == "b") & (SETTING == 1) & (pl.col("replicate") == 0)
    columns = {
        "status": pl.when(fails).then(pl.lit("failed")).otherwise(pl.lit("ok")),
        "conductance": pl.when(~fails).then(pl.when(METHOD == "b").then(0.1).otherwise(0.2)),
        "found_modularity": pl.when(~fails).then(0.3),
    }
    scores = dict.fromkeys("ab", (0.5, 0.7, np.nan, np.nan))
    results = made_up(scores, [2, 2], columns, null_settings=[1])
    results = replace(results, scores=["ami", "conductance"], benchmarks=two_benchmarks([0], [1]))
    assert ranking_frame(results)["networks", "failed"].rows() == [(2, 0)] * 2
    assert ranking_table(results, None, results.benchmarks[1]) == []
    by_conductance = ranking_frame(results, "conductance")
    assert by_conductance["conductance"].to_list() == pytest.approx([0.2, 1.3 / 4])
    assert null_table(results, results.benchmarks[0]) == []
    claims = null_table(results, results.benchmarks[1])[1]
    assert list(claims.values()) == ["b", "4.0", "0.300", "1", "1"]


@pytest.mark.parametrize("decimals", [8, 1])
def test_friedman_and_nemenyi_match_scipy_and_scikit_posthocs(decimals):
    means = np.random.default_rng(4).normal(np.arange(5) * 0.06, 0.1, (14, 5)).round(decimals)
    scores = {name: np.repeat(means[:, i], 2) for i, name in enumerate("abcde")}
    ranks, expected = mean_ranks(made_up(scores, [2] * 14)), stats.friedmanchisquare(*means.T)
    assert (ranks.statistic, ranks.p) == pytest.approx(tuple(expected))
    by_scipy = stats.rankdata(-means, axis=1).mean(axis=0)
    assert ranks.ranks == pytest.approx(dict(zip("abcde", by_scipy, strict=True)))
    # The tabulated q for five methods is 2.728.
    assert ranks.critical_difference == pytest.approx(2.728 * np.sqrt(30 / 84), abs=1e-3)
    p = scikit_posthocs.posthoc_nemenyi_friedman(pd.DataFrame(means, columns=list("abcde")))
    joined = [[any({a, b} <= set(c) for c in ranks.cliques) or a == b for b in p] for a in p]
    assert (joined == (p > 0.05).to_numpy()).all() and not np.all(joined)


def test_friedman_at_its_limits():
    equal = dict.fromkeys("abc", (0.1, 0.2))
    ranks = mean_ranks(made_up(equal, [1, 1]))
    assert (ranks.p, ranks.cliques) == (1, [["a", "b", "c"]]) and "no difference" in ranks.text
    assert mean_ranks(made_up(equal, [2])) is None
    chain = MeanRanks({"a": 1, "b": 1.9, "c": 2.8, "d": 4.3}, 9, 20, 0.01, 1, False)
    assert chain.cliques == [["a", "b"], ["b", "c"]]


def test_a_point_is_chosen_on_the_other_half_for_each_benchmark():
    swept = [[0.9, 0.1, 0.2, 0.2], [0.3, 0.8, 0.6, 0.7]]
    results = made_up({"mine": swept}, [2, 2], benchmarks=two_benchmarks([0], [1]))
    rows = selection.contest_rows(results, "ami")
    assert rows["alpha", "ami"].rows() == [(1, 0.3), (0, 0.1), (1, 0.6), (1, 0.7)]
    points = selection.sweep_frame(results)
    assert points["mean"].to_list() == pytest.approx([0.5, 0.55, 0.2, 0.65])
    assert points["chosen_for"].to_list() == ["odd", "even", None, "even and odd"]
    assert selection.chosen_table(results)[0]["best on even replicates"] == "alpha=0"
    assert list(selection.variants(results, "mine")) == ["mine, alpha=0", "mine, alpha=1"]
    assert "variance is doubled" in describe_test(results)
    lower = replace(results, table=results.table.rename({"ami": "conductance"}))
    assert selection.contest_rows(lower, "conductance")["alpha"].to_list() == [0, 1, 0, 0]


def test_a_point_with_missing_scores_is_not_chosen_for_the_rest():
    results = made_up({"mine": [[1, 1, np.nan, np.nan], [0.6] * 4]}, [4])
    assert ranking_frame(results)["ami"][0] == pytest.approx(0.6)


def test_one_replicate_claims_no_best_point():
    results = made_up({"mine": [[0.9, 0.9], [0.3, 0.3]], "other": [0.1, 0.2]}, [1, 1])
    _, mine = ranking_table(results)
    assert (mine["#"], mine["ami"], mine["not ranked, because"]) == ("–", "–", selection.NO_CHOICE)
    assert set(list(selection.chosen_table(results)[0].values())[2:]) == {"–"}
    assert [row["ami"] for row in selection.sweep_table(results)] == ["0.900", "0.300"]


@pytest.mark.slow
@pytest.mark.parametrize("noise", ["independent", "smooth"])
def test_a_sweep_over_noise_gains_nothing_and_the_tests_hold_their_level(noise):
    rng, sizes, trials = np.random.default_rng(5), [4] * 6, 800
    angles = np.arange(4) * np.pi / 2
    mix = np.eye(4) if noise == "independent" else np.stack([np.cos(angles), np.sin(angles)], 1)
    outcomes = []
    for _ in range(trials):
        scores = {name: mix @ rng.normal(size=(mix.shape[1], 24)) for name in "abc"}
        results = made_up(scores, sizes)
        contest = Contest(results)
        mean, margin = mean_and_margin(contest.rows["a"], "ami")
        differs = not all(pair.is_tie for pair in contest.comparisons())
        errors = abs(mean) > margin, differs, mean_ranks(results).p <= 0.05
        outcomes.append((mean, scores["a"].mean(axis=1).max(), *errors))
    gain, naive_gain, *error_rates = np.mean(outcomes, axis=0)
    assert abs(gain) < 3 * stats.sem(outcomes)[0] < naive_gain / 4
    assert max(error_rates) < 0.05 + 2.5 * np.sqrt(0.05 * 0.95 / trials)


def test_slopes_match_scipy_over_the_finished_runs():
    nodes = np.repeat([100, 300, 1000], 4)
    seconds = nodes**1.5 * np.random.default_rng(6).lognormal(0, 0.2, 12)
    columns = {"nodes": pl.Series(nodes), "seconds": pl.Series(seconds), "peak_mb": 0.0}
    columns["status"] = pl.Series(["ok"] * 11 + ["timeout"])
    results = made_up({"a": np.ones(12)}, [4] * 3, columns)
    fit = stats.linregress(np.log(nodes[:11]), np.log(seconds[:11]))
    expected = fit.slope, fit.stderr * stats.t.ppf(0.975, 9)
    assert slopes(results, "seconds", results.benchmarks[0])["a"] == pytest.approx(expected)
    assert slopes(results, "peak_mb", results.benchmarks[0]) == {}
