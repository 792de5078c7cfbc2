"""How well do rankings of the methods on fitted twins predict that on a real network?

Arguments: pairs of a network file and its labels.
"""

import sys
from pathlib import Path

import polars as pl
from harness import heading, row
from scipy import stats

import plantednet as pn


def mean_ami(experiment):
    table = pn.run(experiment)
    assert (table["status"] == "ok").all()
    return table.group_by("method", maintain_order=True).agg(pl.col("ami").mean())


def main(arguments):
    heading(
        "Twins",
        "Network",
        "Model",
        "Spearman's ρ",
        "Best on twins",
        "Best on it",
        "AMI lost",
        "Twins miss",
    )
    for file, labels in zip(arguments[::2], arguments[1::2], strict=True):
        real = mean_ami(
            {"seed": 1, "replicates": 10, "networks": [{"file": file, "labels": labels}]}
        )
        for model in "npso", "lfr":
            fitted = pn.fit(pn.read(file, labels=labels), model, seed=1)
            twins = mean_ami(fitted.experiment())
            rho = stats.spearmanr(real["ami"], twins["ami"]).statistic
            picked, best = twins["ami"].arg_max(), real["ami"].arg_max()
            missed = ", ".join(name for name, c in fitted.measures.items() if not c.matches)
            winners = real["method"][picked], real["method"][best]
            row(
                Path(file).name,
                model,
                rho,
                *winners,
                real["ami"][best] - real["ami"][picked],
                missed,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
