"""Community detection as a task: methods see the shuffled graph, and return its communities."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from plantednet.core.communities import group_codes
from plantednet.core.network import Network
from plantednet.errors import InputError
from plantednet.formats.text import label_files
from plantednet.runtime.arrays import Array
from plantednet.tasks.communities.grouping import as_found, membership_rows
from plantednet.tasks.communities.methods import METHODS
from plantednet.tasks.communities.scores import SCORES, USUAL_COVER_SCORES, score_answer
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
            nodes, groups = rows.T
            is_partition = np.array_equal(nodes, np.arange(self.network.n))
            return {"groups": groups} if is_partition else {"nodes": nodes, "groups": groups}

    def found(self, answer: Answer) -> Array | list[set[Any]]:
        nodes = answer.get("nodes", np.arange(self.network.n))
        return as_found(np.column_stack([nodes, answer["groups"]]), self.network)

    def score(self, answer: Answer, names: Sequence[str]) -> dict[str, Any]:
        found = self.found(answer)
        return {
            **score_answer(self.network, found, names),
            **({"is_cover": True} if isinstance(found, list) else {}),
            "groups": int(answer["groups"].max(initial=-1)) + 1,
            "planted_groups": planted_groups(self.network),
        }


def planted_groups(network: Network) -> int | None:
    rows = network.membership_rows()
    return None if rows is None else int(group_codes(rows[:, 1]).max(initial=-1)) + 1


COMMUNITIES = Task(
    "communities",
    "community detection",
    Detection,
    METHODS,
    SCORES,
    needs_labels=True,
    usual_scores=("ami", "nmi"),
    usual_cover_scores=USUAL_COVER_SCORES,
    null_scores=("found_modularity",),
)
