"""Results folders as releases wrote them, without their page and drawn charts."""

import shutil
from pathlib import Path

import pytest
from helpers import command

import plantednet as pn

STORED = Path(__file__).parents[1] / "stored"


@pytest.mark.parametrize(
    ("task", "first_line", "figures"),
    [
        (
            "communities",
            "1 louvain 0.862 ± 0.028 0.893",
            "curves-1 heatmap-1-1 spread-2 measures-1 times sample",
        ),
        ("links", "1 common_neighbours 0.122 ± 0.247 0.152", "curves-1 times sample"),
    ],
)
def test_report_redraws_them_whole(tmp_path, task, first_line, figures):
    folder = shutil.copytree(STORED / f"results-v1-{task}", tmp_path / "results")
    table = (folder / "results.csv").read_bytes()
    assert first_line in " ".join(command("report", folder).stdout.split())
    page = (folder / "report.html").read_text()
    assert all(f'alt="{name}"' in page for name in figures.split())
    assert "plantednet 0.1.0" in page and (folder / "results.csv").read_bytes() == table


def test_a_folder_of_version_2_gives_its_networks_and_answers():
    results = pn.results(STORED / "results-v2")
    assert results.table["resolution"].to_list() == [0.5, 2] * 2
    for row, ami in enumerate(results.table["ami"]):
        assert pn.score(results.network(row), results.found(row))["ami"] == pytest.approx(ami)
