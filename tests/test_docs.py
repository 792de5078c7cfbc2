"""The manual's examples run, page by page and in order. Blocks marked `text` are not run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(?ms)^```(python|sh|toml)\n(.*?)^```")


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name != "README.md"))
        for page in PAGES
        if BLOCK.search(page.read_text())
    ],
)
def test_examples_run(page, tmp_path):
    script = ""
    for language, code in BLOCK.findall(page.read_text()):
        if file := re.match(r"# (\S+\.(?:py|toml))\n", code):
            (tmp_path / file[1]).write_text(code)
        elif language == "python":
            script += code
        else:
            for program, *arguments in map(shlex.split, code.splitlines()):
                assert program == "plantednet"
                command(*arguments, cwd=tmp_path)
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "failed" not in done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", ["spectral.py", "paper.toml"])
def test_the_tutorial_shows_the_example_as_it_is(name):
    text = (ROOT / "examples/paper" / name).read_text()
    assert f"# {name}\n{text}```" in (ROOT / "docs/tutorial.md").read_text()
