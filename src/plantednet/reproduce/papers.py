"""The two papers, from the ordinary experiment files in this folder."""

import json
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plantednet.errors import InputError, log, look_up
from plantednet.experiments.outputs import Outputs
from plantednet.experiments.results import Results
from plantednet.experiments.runner import execute
from plantednet.report.document import Gallery, Section, write_page
from plantednet.reproduce import npso, orman_labatut
from plantednet.reproduce.claims import METHOD, Claim
from plantednet.runtime.files import exclusive


@dataclass(frozen=True)
class Paper:
    title: str
    present: Callable[[dict[str, Results], Gallery], tuple[list[Section], list[Claim]]]
    """From each experiment's results and a gallery to the sections and the claims."""
    reductions: dict[str, dict[str, dict[str, Any]]]
    """For each experiment, what the quick and the default scale change in its file."""


def _counts(quick: int, default: int) -> dict[str, dict[str, Any]]:
    return {"quick": {"replicates": quick}, "default": {"replicates": default}}


def _nulls(consistency: int, omega: int, rich_club: int) -> dict[str, int]:
    return {"structural_consistency": consistency, "omega": omega, "rich_club_p": rich_club}


PAPERS = {
    "npso": Paper(
        "Muscoloni and Cannistraci (2018), reproduced",
        npso.present,
        {
            "samples": {},
            "times": {
                "quick": {"replicates": 1, "timeout": 1.5},
                "default": {"replicates": 2, "timeout": 5},
            },
            "samplers": _counts(3, 10),
            "detection": _counts(2, 10),
            "topology": {"quick": {"replicates": 1, "repeats": 1}, "default": {"repeats": 1}},
            "nulls": {
                "quick": {"replicates": 1, "repeats": _nulls(1, 1, 4)},
                "default": {"replicates": 4, "repeats": _nulls(1, 1, 20)},
            },
        },
    ),
    "orman-labatut": Paper(
        "Orman and Labatut (2010), reproduced",
        orman_labatut.present,
        {
            "topology": _counts(2, 10),
            "detection": {
                "quick": {"replicates": 1, "mixing": [0.05, 0.35, 0.55, 0.65, 0.75, 0.95]},
                "default": {"replicates": 3},
            },
        },
    ),
}


def scaled_experiment(paper: str, part: str, scale: str) -> dict[str, Any]:
    experiment = tomllib.loads(Path(__file__).with_name(f"{paper}-{part}.toml").read_text("utf-8"))
    for key, value in PAPERS[paper].reductions[part].get(scale, {}).items():
        for table in experiment["networks"] if key == "mixing" else [experiment]:
            table[key] = value
    return experiment


def reproduce(name: str, out: Path, scale: str, **running: Any) -> list[Claim]:
    """Run, or resume, a paper's experiments in subfolders of `out`, and write its report."""
    paper = look_up("paper", name, PAPERS)
    marker = out / f"{name}.json"
    occupied = out.is_file() or (out.is_dir() and any(p.name != ".lock" for p in out.iterdir()))
    if occupied and not marker.exists() and not running.get("force"):
        raise InputError(f"{out} already holds other files. Choose another folder, or use --force.")
    results: dict[str, Results] = {}
    with exclusive(out):
        outputs = Outputs(out)
        marker.touch()
        for part in paper.reductions:
            log.warning(f"Running {name}-{part}.toml")
            results[part] = execute(scaled_experiment(name, part, scale), out / part, **running)
            if part != "times" and (failed := len(results[part].failures)):  # There they are caps.
                raise InputError(
                    f"{failed} rows of {out / part / 'results.csv'} failed. Try --retry."
                )
        sections, claims = paper.present(results, Gallery(outputs))
        rows = [claim.as_row() for claim in claims]
        marker.write_text(
            json.dumps({"format_version": 1, "scale": scale, "claims": rows}, indent=1)
        )
        sections = [
            _scale_section(name, scale),
            *sections,
            Section("The paper's claims", METHOD, rows),
        ]
        write_page(outputs, paper.title, tally(claims), sections)
    return claims


def tally(claims: list[Claim]) -> str:
    verdicts = [claim.verdict for claim in claims]
    counts = ", ".join(f"{kind}: {verdicts.count(kind)}" for kind in sorted(set(verdicts)))
    return f"{len(claims)} claims; {counts}."


def _scale_section(name: str, scale: str) -> Section:
    table = []
    for part, reductions in PAPERS[name].reductions.items():
        counts = (scaled_experiment(name, part, size)["replicates"] for size in (scale, "full"))
        others = {k: v for k, v in reductions.get(scale, {}).items() if k != "replicates"}
        table.append(
            {"experiment": f"{name}-{part}.toml"}
            | dict(zip(["replicates", "in the paper"], map(str, counts), strict=True))
            | {"also reduced": ", ".join(f"{key} = {value}" for key, value in others.items())}
        )
    flag = "" if scale == "default" else f" --{scale}"
    text = "--full uses the paper's counts of replicates, and each measure's own count of repeats."
    return Section(
        f"Scale: {scale}", text, table, code=[f"plantednet reproduce {name} --out DIR{flag}"]
    )
