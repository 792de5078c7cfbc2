"""`plantednet lfr`: the flags and files of Lancichinetti and Fortunato's programs."""

import itertools
import math
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import plantednet as pn
from plantednet.cli.common import say
from plantednet.errors import InputError, unknown
from plantednet.runtime.files import staged

_OPTIONS = {
    "-N": "n", "-k": "mean_degree", "-maxk": "max_degree", "-mu": "mixing", "-mut": "mixing",
    "-muw": "weight_mixing", "-beta": "weight_exponent", "-t1": "gamma", "-t2": "size_exponent",
    "-minc": "min_community", "-maxc": "max_community", "-on": "overlapping_nodes",
    "-om": "memberships",
}  # fmt: skip
_LACKING = ("-C", "-sup", "-inf", "-mu1", "-mu2", "-minC", "-maxC")
_SEED_FILE = Path("time_seed.dat")
_FIRST_SEED, _LAST_SEED = 21111983, 2147483399
CONTEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _text(path: Path) -> str:
    from plantednet.formats.reading import errors_name_file
    from plantednet.formats.text.lines import read_text

    with errors_name_file(path):
        return read_text(path)


def _next_seed() -> int:
    seed = _FIRST_SEED
    if _SEED_FILE.exists():
        word = _text(_SEED_FILE).strip()
        if not word.removeprefix("-").isdecimal():
            raise InputError(f"{_SEED_FILE} holds {word!r:.40}. It must hold one whole number.")
        seed = int(word) if 1 <= int(word) <= _LAST_SEED else 1
    with staged(_SEED_FILE) as scratch:
        scratch.write_text(f"{seed + 1}\n")
    return seed


def _settings(words: list[str], within: tuple[Path, ...] = ()) -> Iterator[tuple[str, float]]:
    remaining = iter(words)
    for flag in remaining:
        if flag in _LACKING:
            raise InputError(
                f"plantednet does not have the flag {flag}. Leave it out, or use the original."
            )
        if flag not in (known := [*_OPTIONS, "-f", "-rand"]):
            raise unknown("flag", flag, known)
        word = "1" if flag == "-rand" else next(remaining, "")
        if flag == "-f":
            if not word or Path(word).resolve() in within:
                raise InputError("-f needs the name of a file that does not include itself.")
            yield from _settings(_text(Path(word)).split(), (*within, Path(word).resolve()))
            continue
        try:
            value = float(word)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise InputError(f"{flag} needs a number, not {word!r}.")
        yield flag, value


def _options(flags: dict[str, float]) -> dict[str, Any]:
    weighted, one_group = (
        not flags.keys().isdisjoint({"-muw", "-mut", "-beta"}),
        flags.pop("-rand", 0),
    )
    mixing_flag = "-muw" if weighted else "-mu"
    if weighted and "-mu" in flags:
        raise InputError("A weighted network takes -mut, not -mu, for the mixing of its links.")
    for flag in "-N", "-k", "-maxk", *([] if one_group else [mixing_flag]):
        if flag not in flags:
            raise InputError(f"{flag} is required.")
    if flags.get("-on", 0) and flags.get("-om", 0) < 2:
        raise InputError("-on needs -om, the memberships of each overlapping node, of at least 2.")
    options: dict[str, Any] = {"gamma": 2, "size_exponent": 1, "mixing": flags.get(mixing_flag, 0)}
    options |= {_OPTIONS[flag]: value for flag, value in flags.items()}
    for name in {"max_degree", "min_community", "max_community"} & options.keys():
        options[name] = math.floor(options[name] + 0.5)
    if not options.get("overlapping_nodes"):
        options.pop("memberships", None)
    if one_group:
        options |= {"mixing": 0, "min_community": options["n"], "max_community": options["n"]}
        options |= {"weight_mixing": 0} if weighted else {}
    return options


def _set_aside(name: str) -> None:
    """The programs' names are fixed, so it is the user's file that must make way."""
    numbered = (f"{name}.{number}" for number in itertools.count(1))
    free = next(other for other in numbered if not os.path.lexists(other))
    os.rename(name, free)
    say(f"{name} is not from an earlier run, so it is kept as {free}.")


def lfr(
    flags: Annotated[list[str], Argument(metavar="FLAGS", help="The original programs' flags.")],
    directed: Annotated[
        bool, Option("--directed", help="Stand in for a directed program.")
    ] = False,
) -> None:
    """Stand in for the original LFR programs.

    It writes network.dat, community.dat and statistics.dat in the working folder, in place of an
    earlier run's, and takes its seed from time_seed.dat.

    \b
    Required: -N, -k, -maxk, and -mu or, for weights, -muw.
    Optional: -t1 (2), -t2 (1), -minc, -maxc, -on, -om, -mut, -beta (1.5), -rand, -f FILE.

    \b
    Example:
      plantednet lfr -N 1000 -k 15 -maxk 50 -mu 0.1
    """
    from plantednet.formats import lfr_files
    from plantednet.formats.lfr_statistics import statistics_text

    seed = _next_seed()
    network = pn.lfr(**_options(dict(_settings(flags))), directed=directed, seed=seed)
    if network.weights is not None:
        import polars as pl

        network = replace(network, weights=pl.Series(network.weights).round_sig_figs(6).to_numpy())
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=".") as scratch:
        lfr_files.write(network, Path(scratch, lfr_files.EDGES))
        Path(scratch, lfr_files.STATISTICS).write_text(statistics_text(network))
        replaceable = lfr_files.earlier_output(Path())
        for file in sorted(Path(scratch).iterdir()):
            if file.name not in replaceable and os.path.lexists(file.name):
                _set_aside(file.name)
            file.replace(file.name)
    achieved = network.provenance["achieved"]
    print(f"network of {network.n} vertices and {len(network.edges)} edges; seed {seed}")
    for name in "mean_degree", "mixing", "weight_mixing", "communities":
        if name in achieved:
            print(f"{name.replace('_', ' ')}: {achieved[name]:g}")
