"""The files that a program may have read, where it cannot be traced. Doubt counts as a yes."""

import itertools
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator

from plantednet.experiments.dependencies.places import is_library, signature

MOST_FILES = 20_000
_LARGEST_SCRIPT = 10**6


def _suffixes(words: str) -> tuple[str, ...]:
    return tuple(f".{word}" for word in words.split())


# What people write about an experiment, and what their editors and schedulers leave beside it.
_DOCUMENTS = (
    *_suffixes("tex bib bst sty cls md rst org typ qmd rmd ipynb html htm doc docx odt rtf pptx"),
    *_suffixes("pdf png jpg jpeg gif svg eps ps tif tiff webp pgf tikz fig"),
    *_suffixes("aux bbl bcf blg dvi fls fdb_latexmk lof lot nav snm toc synctex.gz run.xml"),
    *_suffixes("log out err bak swp"),
    "~",
)
_PROGRAMS = _suffixes(
    "py pyx sh bash r jl m pl rb js awk lua jar class java c cc cpp h hpp rs go f90 so dylib"
)
_SYSTEM_PROGRAMS = ("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/")
# A folder that holds one of these is results, a network or an environment.
_MARKS = {"rows.jsonl", "experiment.json", "network.json", "pyvenv.cfg", "conda-meta", ".lock"}
_RESULTS = {
    *("rows.jsonl", "answers.bin", "networks.bin", "index.json", "experiment.json", "results.csv"),
    *("report.html", "methods.md", "references.bib", "figures", "tables"),
}
_NOTES = re.compile(r"(?i)(notes?|readme|todo|licen[cs]e|changelog)(\.txt)?")
# As in trace_1893027461.txt: a name with a seed or a time in it is that of one run's output.
_OF_ONE_RUN = re.compile(r"\d{7,}(?<!000)(?!\d)")
_INTERPRETER = re.compile(r"python[\d.]*")
_WORD = re.compile(rb"[\w~./+@-]{1,300}")


def is_program(path: str) -> bool:
    return path.lower().endswith(_PROGRAMS) or _head(path, 4).startswith((b"#!", b"\x7fELF"))


def is_python(program: str) -> bool:
    is_interpreter = _INTERPRETER.fullmatch(os.path.basename(program))
    return bool(is_interpreter or re.match(rb"#![^\n]*python", _head(program, 200)))


def _head(path: str, size: int) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(size)
    except OSError:
        return b""


def is_document(path: str) -> bool:
    if path.endswith(".out") and signature(path) and is_program(path):
        return False
    return path.lower().endswith(_DOCUMENTS) or bool(_NOTES.fullmatch(os.path.basename(path)))


def _is_experiment(path: str) -> bool:
    try:
        text = _head(path, _LARGEST_SCRIPT).decode("utf-8-sig") if path.endswith(".toml") else ""
        tables = tomllib.loads(text).get("networks")
    except (ValueError, RecursionError):
        return False
    return isinstance(tables, list) and all(isinstance(table, dict) for table in tables)


def _could_be_input(path: str) -> bool:
    return signature(path) is not None and not is_document(path) and not _is_experiment(path)


def files_under(folder: str) -> Iterator[str]:
    """Every file below a folder, apart from hidden ones, Python's caches and our results."""
    for _, files in _walk(folder):
        yield from files


def _walk(top: str) -> Iterator[tuple[list[str], list[str]]]:
    visited = set()
    for folder, folders, files in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:
            folders.clear()
            continue
        visited.add(real)
        if "rows.jsonl" in files:
            folders[:], files = set(folders) - _RESULTS, list(set(files) - _RESULTS)
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        yield folders, [os.path.join(folder, name) for name in sorted(files) if name[0] != "."]


def possible_inputs(top: str) -> list[str]:
    """The files below a folder that are not documents or results: at most one over MOST_FILES."""

    def found() -> Iterator[str]:
        for depth, (folders, files) in enumerate(_walk(top)):
            place = os.path.dirname(files[0]) if files and depth else None
            if place and any(os.path.exists(os.path.join(place, mark)) for mark in _MARKS):
                folders.clear()
            else:
                lasting = (path for path in files if not _OF_ONE_RUN.search(path, len(top)))
                yield from filter(_could_be_input, lasting)

    return list(itertools.islice(found(), MOST_FILES + 1))


def named_data(text: bytes, folders: Iterable[str]) -> set[str]:
    """The data files that Python code names. A library's compiled code may read them unseen."""
    words = {os.fsdecode(word) for word in _WORD.findall(text[:_LARGEST_SCRIPT])}
    names = [os.path.expanduser(word) for word in words if re.search(r"\w[./]\w", word)]
    paths = {os.path.abspath(os.path.join(folder, name)) for folder in folders for name in names}
    return {path for path in paths if _could_be_input(path) and not is_program(path)}


def named_data_in(script: str, folder: str, inputs: Iterable[str]) -> set[str]:
    """Also those of `inputs` whose last part it names, and named files that are not there."""
    quoted = re.findall(rb"""["']([^"'\s]+)["']""", _head(script, _LARGEST_SCRIPT))
    names = {
        name for name in map(os.fsdecode, quoted) if re.fullmatch(r"[\w./-]*\w\.\w{2,5}", name)
    }
    by_last_part = {path for path in inputs if os.path.basename(path) in names}
    absent = {
        p
        for p in (os.path.abspath(os.path.join(folder, n)) for n in names)
        if not os.path.exists(p)
    }
    data = {p for p in by_last_part | absent if not is_program(p) and not is_document(p)}
    return data | named_data(b" ".join(quoted), {folder, os.path.dirname(script)})


def brought_in_by(edited: Iterable[str], folder: str) -> set[str]:
    """The files that edited programs mention, and so may have begun to use."""
    found: set[str] = set()
    waiting = [path for path in edited if is_program(path) and not is_library(path)]
    homes = {folder} | {os.path.dirname(p) for p in waiting if not p.startswith(folder)}
    candidates = {path for home in homes for path in possible_inputs(home)}
    while waiting:
        words = set(re.findall(r"\w+", os.fsdecode(_head(waiting.pop(), _LARGEST_SCRIPT))))
        for path in candidates - found:
            stem = os.path.basename(path.removesuffix("/__init__.py")).partition(".")[0]
            if words.issuperset(re.findall(r"\w+", stem)):
                found.add(path)
                waiting += [path] * is_program(path)
    return found


def named_by(arguments: list[str], folder: str) -> set[str]:
    """The files and programs that a command line names, and those that its scripts name in turn.

    A script may reach the programs beside it, or in a folder that it names, by a computed path.
    """
    found: set[str] = set()
    searched, line = {folder}, os.fsencode(" ".join(arguments))
    waiting = [(line, folder)]
    while waiting:
        text, home = waiting.pop()
        paths = set()
        for word in map(os.fsdecode, set(_WORD.findall(os.path.expandvars(text)))):
            paths |= _meanings(word, folder, home)
        for path in paths:
            place = path if os.path.isdir(path) else os.path.dirname(path)
            is_above = os.path.join(folder, "").startswith(os.path.join(place, ""))
            if place not in searched and not is_above and (path == place or is_program(path)):
                searched.add(place)
                found.update(filter(is_program, possible_inputs(place)[:1000]))
        # What the command line itself names counts even if it looks like a document.
        for path in filter(signature if text is line else _could_be_input, paths - searched):
            found.add(path)
            searched.add(path)
            if is_program(path) and b"\0" not in (script := _head(path, _LARGEST_SCRIPT)):
                waiting.append((script, os.path.dirname(path)))
    return found


def _meanings(word: str, folder: str, home: str) -> set[str]:
    # In "$(dirname $0)/solver" the word is "/solver", and it starts at the script's own folder.
    paths = [os.path.join(folder, os.path.expanduser(word)), f"{home}/{word}", shutil.which(word)]
    existing = {os.path.abspath(path) for path in paths if path and os.path.exists(path)}
    return {path for path in existing if _is_users(path)}


def _is_users(path: str) -> bool:
    is_shared_folder = os.path.isdir(path) and path.count("/") < 3
    is_interpreter = _INTERPRETER.fullmatch(os.path.basename(path))
    is_system = path.startswith((*_SYSTEM_PROGRAMS, "/dev/", "/proc/", "/sys/", "/usr/lib"))
    return not (is_shared_folder or is_system or is_library(path) or is_interpreter)
