"""What users see of the public calls: in `help`, in their editors, and in the reference."""

import inspect
import re
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import plantednet as pn
from plantednet import extend
from plantednet.studies.stored import StoredResults

DOCS = Path(__file__).parents[1] / "docs"
CALLS = {name: getattr(pn, name) for name in pn.__all__ if name != "InputError"}
CALLS |= {name: getattr(extend, name) for name in extend.__all__}
CALLS |= {
    f"{kind.__name__}.{name}": member
    for kind in (pn.Network, StoredResults)
    for name, member in inspect.getmembers(kind, inspect.isroutine)
    if not name.startswith("_")
}


@pytest.mark.parametrize("name", CALLS)
def test_every_parameter_has_a_type_and_an_explanation(name):
    for parameter in inspect.signature(CALLS[name]).parameters.values():
        if parameter.name != "self":
            assert parameter.annotation not in (Any, parameter.empty), parameter.name
            entry = rf"(?m)^\**{parameter.name} : \S.*\n    \S"
            assert re.search(entry, inspect.getdoc(CALLS[name])), parameter.name


def test_the_reference_is_up_to_date():
    page = (DOCS / "options.md").read_text()
    assert page == runpy.run_path(DOCS / "make_reference.py")["page"](), "run `make reference`"


@pytest.mark.slow
def test_a_type_checker_sees_real_signatures():
    program = (
        "import plantednet as pn\nreveal_type(pn.lfr(99))\npn.lfr(mixing='x')\npn.npso(9, T=1)"
    )
    line = [
        sys.executable,
        "-m",
        "mypy",
        "--config-file=",
        "--follow-imports=silent",
        "-c",
        program,
    ]
    shown = subprocess.run(line, capture_output=True, text=True, cwd=DOCS.parent).stdout
    assert '.Network"' in shown and '"mixing"' in shown and 'keyword argument "T"' in shown
