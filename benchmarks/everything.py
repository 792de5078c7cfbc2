"""Time everything beside its fastest peer, on one thread. Arguments pick groups or cases."""

import functools
import os
import sys
import tempfile
from pathlib import Path

from cases import CASES
from harness import best_of, command_seconds, heading, isolated, machine, peak_gb, row, touch_memory


def run_case(make, n, with_peers):
    with tempfile.TemporaryDirectory() as folder:
        make(min(n, 200), Path(folder)).ours()  # Compiles, or loads what was compiled.
        calls = make(n, Path(folder))
        timed = functools.partial(
            best_of, seconds=0.5, most=30, before=lambda: (calls.before(), touch_memory(n * 1e-6))
        )
        seconds, memory = timed(calls.ours), peak_gb()
        if not with_peers:
            return seconds
        peers = {name: timed(call) for name, call in calls.peers.items()}
        command = command_seconds(*calls.command, seconds=0.1) if calls.command else "–"
    peer = min(peers, key=peers.get, default="–")
    others = "".join(
        f"; {name} {time / seconds:.3g}×" for name, time in peers.items() if name != peer
    )
    return seconds, memory, peer + others, peers[peer] / seconds if peers else "–", command


def all_sizes(make, sizes):
    if sys.platform == "linux":  # SciPy's Matrix Market code takes all cores, whatever it is told.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    return [run_case(make, n, with_peers=n != sizes[1]) for n in sizes]


def main(chosen=()):
    for group, cases in CASES.items():
        names = [name for name in cases if not chosen or group in chosen or name in chosen]
        if names:
            small, large = (
                ("Small n", "s", "Peer / ours", "Command, s"),
                ("Large n", "s", "Peer / ours", "Command, s"),
            )
            heading(
                group.capitalize(),
                "Case",
                *small,
                *large,
                "GB",
                "Growth for 10 n",
                "Fastest peer; others",
            )
        for name in names:
            sizes, make = cases[name]
            small, tenth, large = isolated(functools.partial(all_sizes, make, sizes))
            columns = sizes[0], small[0], *small[3:], sizes[2], large[0], *large[3:]
            row(name, *columns, large[1], large[0] / tenth, large[2])


if __name__ == "__main__":
    machine()
    main(sys.argv[1:])
