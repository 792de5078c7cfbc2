"""From the log of one row to its manifest: each file that it depended on, with that file's hash.

This runs outside the worker, so that a row that crashed or timed out has a manifest too.
"""

import os
import shutil
import sys
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from plantednet.experiments.dependencies import suspects
from plantednet.experiments.dependencies.places import (
    DECLARED,
    IMPORT,
    LISTING,
    PROGRAM,
    Places,
    Signature,
    file_hash,
    is_library,
    signature,
)

Manifest = dict[str, str]

# These stand in place of a hash, and so never match a file's state.
EDITED = "edited during the row"
WRITTEN = "written during the row"
"""The method's own output, if all of its rows say so."""
UNWATCHED = "too many files"

_CLOCK_TICK = 20_000_000  # Nanoseconds by which a file's time stamp may lag.
_NATIVE = (".so", ".dylib")


@dataclass(frozen=True)
class Watched:
    """What is known of a user's method before it runs."""

    folder: Path
    depends: tuple[str, ...] = ()
    """Files and folders that it depends on for certain."""
    command: tuple[str, ...] = ()
    module: str = ""
    tenant: str = ""
    """For a function: it shares a process only with others of the same tenant, because an import
    that another function has already made leaves no trace."""
    named: frozenset[str] = frozenset()
    """Data files that its code or options name."""
    unrelated: frozenset[str] = frozenset()
    """The experiment's own inputs, which are never suspected."""

    def declared_files(self) -> set[str]:
        lists = (suspects.files_under(top) if os.path.isdir(top) else [top] for top in self.depends)
        return {path for paths in lists for path in paths}


@dataclass
class _Process:
    """What a process has loaded, and may still hold in later rows."""

    manifest: Manifest = field(default_factory=dict)
    suspected: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    is_opaque: bool = False


class Watch:
    """Follows the rows of one worker process."""

    def __init__(self, log: Path) -> None:
        self._log, self._scratch = log, str(log.parent)
        self._worker = _Process()
        self._signatures: dict[str, Signature | None] = {}
        self._in_folder: dict[Path, list[str]] = {}
        self._named: dict[tuple[str, ...], set[str]] = {}
        self._began = time.time_ns()  # Python takes longer than a tick to start.
        self.started_programs = False
        """Whether the last row did."""
        log.touch()

    def begin(self, method: Watched | None) -> None:
        if (
            method
        ):  # Listed before its first row, so that the files which it makes are not suspects.
            self._possible_inputs(method.folder)
        self._began = max(self._began, time.time_ns() - _CLOCK_TICK)

    def manifest(self, method: Watched) -> Manifest:
        places, events = Places(method.folder), self._events()
        process = _Process() if method.command else self._worker
        if method.command:
            events["start"].append(["user", str(method.folder), *method.command])
        read = {path for (path,) in events["read"]} | self._follow_programs(events, process)
        process.written.update(path for (path,) in events["write"])
        written = process.written - (read - {path for (path,) in events["write"]})
        updated = {path for (path,) in events["update"]}
        for path in read:
            if not is_library(path) and places.name(path) not in process.manifest:
                process.is_opaque |= path.endswith(_NATIVE) and os.path.exists(path)
                if path.endswith(".py"):
                    process.suspected |= suspects.named_data_in(
                        path, places.folder, self._possible_inputs(method.folder)
                    )
        row: Manifest = {}
        suspected = process.suspected | method.named
        if process.is_opaque:
            suspected.update(self._possible_inputs(method.folder))
            if len(self._possible_inputs(method.folder)) > suspects.MOST_FILES:
                row["./"] = UNWATCHED
        declared = method.declared_files() - written - updated
        for path in read | written | updated | declared | (suspected - method.unrelated):
            # A change to a file that is not known to be an input may be the method's own doing.
            is_input = path in declared or (
                path in read and path not in updated and not process.is_opaque
            )
            name = DECLARED + places.plain_name(path) if path in declared else places.name(path)
            if name and not path.startswith(self._scratch):
                state = WRITTEN if path in written else self._state(path, is_input)
                is_held = path in read and state != WRITTEN
                (process.manifest if is_held else row)[name] = state
            if name and os.access(path, os.X_OK) and shutil.which(os.path.basename(path)) == path:
                row[PROGRAM + os.path.basename(path)] = file_hash(path)
        for name in self._lookups(method, events, places) - process.manifest.keys():
            process.manifest[name] = places.state(name)
        return process.manifest | row

    def _events(self) -> defaultdict[str, list[list[str]]]:
        events = defaultdict(list)
        if logged := self._log.read_bytes():
            os.truncate(self._log, 0)
            for event in os.fsdecode(logged).split("\0\n\0")[:-1]:
                kind, *fields = event.split("\0")
                events[kind].append(fields)
        return events

    def _follow_programs(self, events: dict[str, list[list[str]]], process: _Process) -> set[str]:
        """The programs that were started. Any that is not a traced Python makes the row opaque."""
        programs, pythons = set(), []
        for starter, folder, first, *arguments in (e for e in events["start"] if len(e) > 2):
            program = shutil.which(os.path.join(folder, first) if "/" in first else first)
            program = os.path.abspath(program or os.path.join(folder, first))
            line = [program, *(word for word in arguments if self._scratch not in word)]
            if starter == "library" and not suspects.named_by(line, folder):
                continue
            if program != sys.executable:
                programs.add(program)
            if suspects.is_python(program):
                pythons.append((line, folder))
                process.suspected |= suspects.named_data(os.fsencode(" ".join(line)), [folder])
            else:
                self._suspect(process, [program, *arguments], folder)
        if len(pythons) > len(events["traced"]):  # It ran with -I, or in a cleared environment.
            for line, folder in pythons:
                self._suspect(process, line, folder)
        self.started_programs = bool(programs or pythons)
        return programs

    def _suspect(self, process: _Process, line: list[str], folder: str) -> None:
        # Seeds and scratch files differ from row to row, and name nothing.
        words = [word.replace(self._scratch, "/dev/null") for word in line if not word.isdigit()]
        if (key := (folder, *words)) not in self._named:
            self._named[key] = suspects.named_by(words, folder)
        process.suspected |= self._named[key]
        process.is_opaque = True

    def _possible_inputs(self, folder: Path) -> list[str]:
        if folder not in self._in_folder:
            self._in_folder[folder] = suspects.possible_inputs(str(folder))
        return self._in_folder[folder]

    def _state(self, path: str, is_input: bool) -> str:
        content, now = file_hash(path), signature(path)
        before, self._signatures[path] = self._signatures.get(path), now
        if now is None or now == before or now[0] < self._began:
            return content
        if before is None and now[0] > time.time_ns():  # The file server's clock is ahead.
            return content
        return EDITED if is_input or suspects.is_program(path) else WRITTEN

    def _lookups(
        self, method: Watched, events: dict[str, list[list[str]]], places: Places
    ) -> set[str]:
        modules = {name for (name,) in events["import"]} | {method.module}
        names = {IMPORT + name for name in modules - sys.stdlib_module_names - {""}}
        folders = {path for (path,) in events["list"]}
        if folders:  # A search for installed packages lists every folder on the path.
            folders -= {str(method.folder), *map(os.path.abspath, sys.path)}
        for top in filter(os.path.isdir, method.depends):
            folders |= {top, *map(os.path.dirname, suspects.files_under(top))} - {
                str(method.folder)
            }
        for path in folders:
            if not path.startswith(self._scratch) and not is_library(path + "/"):
                names |= {LISTING + name for name in [places.name(path)] if name}
        return names
