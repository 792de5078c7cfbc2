"""The tables, the methods paragraph and the bibliography that a paper needs."""

from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import Results
from plantednet.experiments.statistics.ranking import describe_test


def write_paper_files(results: Results, outputs: Outputs, suffix: str) -> str:
    return describe_test(results)
