"""Seeding igraph, whose random generator is one for the whole process."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_TURN = threading.Lock()


@contextmanager
def seeded_igraph(seed: int) -> Iterator[None]:
    import igraph

    with _TURN:
        igraph.set_random_number_generator(random.Random(seed))
        try:
            yield
        finally:
            igraph.set_random_number_generator(random)  # igraph's own default
