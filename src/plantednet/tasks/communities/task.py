"""Community detection as a task: methods see the shuffled graph, and return its communities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.text import label_files
from plantednet.tasks.communities.grouping import as_found, as_grouping, join, membership_rows
from plantednet.tasks.communities.methods import METHODS
from plantednet.tasks.communities.scores import SCORES, USUAL_COVER_SCORES, score_joined
from plantednet.tasks.task import Answer, Pause, Problem, Task


@dataclass(frozen=True, eq=False)
class Detection(Problem):
    def read(self, path: Path) -> Network:
        return label_files.attach(self.shown, path, add_nodes=False, layout="pair")

    def accept(self, returned: Any, pause: Pause) -> Answer:
        if returned is None:
            raise InputError("the function returned None, not its communities.")
        with pause():
            rows = membership_rows(returned, self.network.n, self.own_numbers)
            return {"nodes": rows[:, 0], "groups": rows[:, 1]}

    def score(self, answer: Answer, names: Sequence[str]) -> dict[str, Any]:
        found = as_found(np.column_stack([answer["nodes"], answer["groups"]]), self.network)
        truth = as_grouping(self.network)
        return score_joined(join(truth, as_grouping(found)), names) | {
            "groups": int(answer["groups"].max(initial=-1)) + 1,
            "planted_groups": int(truth.groups.max()) + 1,
        }


COMMUNITIES = Task(
    "communities",
    "community detection",
    Detection,
    METHODS,
    SCORES,
    needs_labels=True,
    usual_scores=("ami", "nmi"),
    usual_cover_scores=USUAL_COVER_SCORES,
)
