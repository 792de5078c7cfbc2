"""LFR against NetworKit on one thread, and the other generators at size."""

import functools
import sys

from harness import heading, machine, row, seconds_and_gb

import plantednet as pn

USUAL = {"mean_degree": 30, "max_degree": 90, "min_community": 20, "max_community": 700}


def networkit_lfr(n, mixing):
    import networkit

    generator = networkit.generators.LFRGenerator(n)
    generator.generatePowerlawDegreeSequence(30, 90, -3)
    generator.generatePowerlawCommunitySizeSequence(20, 700, -2)
    generator.setMu(mixing)
    generator.run()


def ours(model, n, **options):
    small = {key: value for key, value in options.items() if key in ("base", "m")}
    call = functools.partial(model, n, **options, seed=1, threads=1)
    return seconds_and_gb(call, warm_up=lambda: model(3000, **small))


def main(sizes=(5000, 10**5, 10**6)):
    heading("LFR, mean degree 30", "n", "μ", "Ours, s", "GB", "NetworKit, s", "Ratio")
    for n in sizes:
        for mixing in 0.1, 0.5, 0.9:
            seconds, memory = ours(pn.lfr, n, mixing=mixing, **USUAL)
            peer, _ = seconds_and_gb(
                functools.partial(networkit_lfr, n, mixing), lambda: __import__("networkit")
            )
            row(n, mixing, seconds, memory, peer, peer / seconds)
    heading("Harder settings", "Call", "s at n=10^5", "s at n=10^6", "GB at 10^6")
    for name, model, options in [
        ("LFR on BA, m=15", pn.lfr, lambda n: {"base": "ba", "m": 15}),
        ("GPA, Λ=0, m=1", pn.gpa, lambda n: {"attractiveness": 0, "m": 1}),
    ]:
        row(name, ours(model, 10**5, **options(10**5))[0], *ours(model, 10**6, **options(10**6)))
    row("LFR on EV, m=15", ours(pn.lfr, 10**5, base="ev", m=15)[0], "over the limit", "")


if __name__ == "__main__":
    machine()
    main(*[tuple(map(int, sys.argv[1:]))] * (len(sys.argv) > 1))
