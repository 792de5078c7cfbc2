"""The settings of the evolutionary model's game."""

import math
from typing import NamedTuple

from plantednet.errors import InputError

MAX_GAME_MOVES = 1.25e10


class Game(NamedTuple):
    """The evolutionary model's prisoner's dilemma."""

    temptation: float
    selection: float
    additions: int
    rounds: int

    def check_size(self, n: int) -> None:
        limit = math.isqrt(int(2 * MAX_GAME_MOVES * self.additions / self.rounds))
        if n > limit:
            raise InputError(
                f"n={n} is over the evolutionary model's limit of {limit}, as its game takes "
                "quadratic time. Use fewer nodes, or the BA model."
            )


GAME = Game(temptation=1.5, selection=0.99, additions=10, rounds=1)
