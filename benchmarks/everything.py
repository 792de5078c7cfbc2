"""Time everything beside its fastest peer, on one thread. Arguments pick groups or cases."""

import functools
import os
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cases import CASES
from harness import best_of, command_seconds, heading, isolated, machine, peak_gb, row, touch_memory


class Timing(NamedTuple):
    seconds: float
    gb: float
    peers: dict
    command: object


def run_case(make, n, with_command):
    with tempfile.TemporaryDirectory() as folder:
        make(min(n, 200), Path(folder)).ours()  # Compiles, or loads what was compiled.
        calls = make(n, Path(folder))

        def before():
            calls.before()
            touch_memory(n * 1.5e-6)

        def timed(call):
            return best_of(call, 1.5 if n > 1000 else 0.3, 5 if n > 1000 else 100, before)

        seconds, memory = timed(calls.ours), peak_gb()
        peers = {name: timed(call) for name, call in calls.peers.items()}
        calls.before()
        command = (
            command_seconds(*calls.command, seconds=0.01) if with_command and calls.command else "–"
        )
    return Timing(seconds, memory, peers, command)


def all_sizes(make, sizes):
    if sys.platform == "linux":  # SciPy's Matrix Market code takes all cores, whatever it is told.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return [tuple(run_case(make, n, with_command=n != sizes[1])) for n in sizes]


def columns(n, timing):
    ratio = min(timing.peers.values()) / timing.seconds if timing.peers else "–"
    return n, timing.seconds, ratio, timing.command


def main(chosen=()):
    for group, cases in CASES.items():
        names = [name for name in cases if not chosen or group in chosen or name in chosen]
        if names:
            each = "s", "Peer / ours", "Command, s"
            heading(
                group.capitalize(),
                *("Case", "Small n", *each, "Large n", *each),
                *("GB", "Growth for 10 n", "The peer's", "Fastest peer; others"),
            )
        for name in names:
            sizes, make = cases[name]
            small, tenth, large = (
                Timing(*t) for t in isolated(functools.partial(all_sizes, make, sizes))
            )
            best, *others = sorted(large.peers, key=large.peers.get) or ["–"]
            row(
                name,
                *columns(sizes[0], small),
                *columns(sizes[2], large),
                large.gb,
                large.seconds / tenth.seconds,
                large.peers[best] / tenth.peers[best] if large.peers else "–",
                "; ".join(
                    [best, *(f"{peer} {large.peers[peer] / large.seconds:.3g}×" for peer in others)]
                ),
            )


if __name__ == "__main__":
    machine()
    main(sys.argv[1:])
