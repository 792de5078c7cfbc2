"""Which stored rows still hold.

A job's key covers what is known before it runs. A row of a user's method also has a manifest of the
files that it turned out to depend on, and holds only while those are as they were.
"""

import os
import threading
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path

from plantednet.errors import InputError
from plantednet.experiments.dependencies.places import DECLARED, Places, in_words, is_same
from plantednet.experiments.dependencies.suspects import MOST_FILES, brought_in_by
from plantednet.experiments.dependencies.watch import EDITED, UNWATCHED, WRITTEN, Manifest
from plantednet.experiments.store import Store
from plantednet.experiments.workers.job import Job
from plantednet.experiments.workers.worker import Record
from plantednet.runtime.seeds import digest

_MANIFEST = "manifest "
_OUTPUTS = "outputs"


class Rows:
    """The stored rows, seen through the present state of the users' files."""

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._places = store, Places(folder)
        self._turn = threading.Lock()
        self._latest: dict[str, tuple[Manifest, str]] = {}
        self.current: dict[str, Record] = {}
        """By the key of its job, the latest record that holds."""
        self.refresh()

    def refresh(self, names: Collection[str] | None = None) -> None:
        """Look at the files again, for the named methods or for all."""
        self._states: Manifest = {}
        self._changes: dict[str, list[str]] = {}
        self._outputs = self._find_outputs()

        def is_meant(record: Record) -> bool:
            return names is None or record.get("of") in names

        self.current = {key: row for key, row in self.current.items() if not is_meant(row)}
        for key, record in self._store.records.items():
            if is_meant(record) and ("manifest" not in record or not self._changed(record)):
                self.current[key.partition("+")[0]] = record

    def add(self, job: Job, record: Record) -> None:
        if "manifest" in record:
            with self._turn:
                name = self._store_manifest(job.name, record["manifest"])
            origin = {"slot": job.slot, "of": job.name, "definition": job.definition}
            record = record | origin | {"manifest": name}
        self._put(job.key, record)

    def extend(self, job: Job, outcome: Record) -> None:
        """Add further scores to a row. If that fails, the row is not the one to blame."""
        if outcome["status"] != "ok":
            raise InputError(
                f"A stored answer of {job.name} cannot be scored: {outcome['message']}"
            )
        self._put(job.key, self.current[job.key] | outcome["more"])

    def _put(self, key: str, record: Record) -> None:
        # Each version keeps its own row, so undoing an edit brings the rows back.
        self._store.add(f"{key}+{record['manifest']}" if "manifest" in record else key, record)
        self.current[key] = record

    def _store_manifest(self, method: str, manifest: Manifest) -> str:
        if method not in self._latest or self._latest[method][0] != manifest:
            self._latest[method] = manifest, digest(manifest)[:16]
        name = self._latest[method][1]
        if _MANIFEST + name not in self._store.records:
            self._store.add(_MANIFEST + name, {"files": manifest})
        return name

    def _manifest(self, name: str) -> Manifest:
        lost = {"its record of files": EDITED}
        return self._store.records.get(_MANIFEST + name, {"files": lost})["files"]  # type: ignore[no-any-return]

    def _users_rows(self) -> list[Record]:
        return [record for record in self._store.records.values() if "manifest" in record]

    def _find_outputs(self) -> set[str]:
        """The files that some method wrote in every row that met them, such as its log."""
        written, read = set[tuple[str, str]](), set[tuple[str, str]]()
        for method, name in {(row["of"], row["manifest"]) for row in self._users_rows()}:
            for file, state in self._manifest(name).items():
                (written if state == WRITTEN else read).add((method, file))
        learnt = self._store.records.get(_OUTPUTS, {}).get("files", [])
        return {*learnt, *(file for _, file in written - read)}

    def take_as_outputs(self, jobs: Iterable[Job]) -> list[str]:
        """The data files that these rows saw change. In a second pass, that was no edit."""
        manifests = {self.current[job.key]["manifest"] for job in jobs if job.slot}
        files = {k for name in manifests for k, v in self._inputs(name).items() if v == WRITTEN}
        if files:
            self._store.add(_OUTPUTS, {"files": sorted(self._outputs | files)})
        return sorted(map(in_words, files))

    def _inputs(self, name: str) -> Manifest:
        return {k: state for k, state in self._manifest(name).items() if k not in self._outputs}

    def _state(self, file: str) -> str:
        if file not in self._states:
            self._states[file] = self._places.state(file)
        return self._states[file]

    def _changed(self, record: Record) -> list[str]:
        if (name := record["manifest"]) not in self._changes:
            inputs = self._inputs(name).items()
            self._changes[name] = sorted(
                file for file, was in inputs if not is_same(was, self._state(file))
            )
        return self._changes[name]

    def causes(self, jobs: Iterable[Job]) -> list[str]:
        """For each method with rows that are computed again, a sentence that says why."""
        earlier = {record["slot"]: record for record in self._users_rows()}
        counts, files = Counter[str](), defaultdict[str, set[str]](set)
        for job in jobs:
            if job.key not in self.current and job.slot in earlier:
                counts[job.name] += 1
                files[job.name].update(self._changed(earlier[job.slot]))
        return [
            f"{name}: {_cause(files[name])}, so {count:,} rows are computed again. If its answers "
            f"cannot have changed, --keep accepts the stored ones."
            for name, count in counts.items()
        ]

    def keep(self, method: str, jobs: Iterable[Job]) -> int:
        """Accept the rows of a method's newest outdated version, and count them.

        An older version's rows stay outdated, since nobody vouched for the edit that ended it.
        """
        own = [job for job in jobs if job.name == method and job.slot]
        definitions = {job.definition for job in own}
        wanted = {job.slot: job for job in own if job.key not in self.current}
        count, version, renewed = 0, dict[str, str](), dict[str, Manifest]()
        for record in reversed(self._users_rows()):
            is_current = record["definition"] in definitions and not self._changed(record)
            if record["of"] != method or is_current:
                continue
            inputs = self._inputs(record["manifest"])
            known = {k: v for k, v in inputs.items() if v not in (EDITED, WRITTEN)}
            known[""] = record["definition"]
            if any(version.get(file, state) != state for file, state in known.items()):
                continue
            version |= known
            if job := wanted.pop(record["slot"], None):
                if (name := record["manifest"]) not in renewed:
                    renewed[name] = self._renewed(record, job)
                self.add(job, record | {"manifest": renewed[name]})
                count += 1
        return count

    def _renewed(self, record: Record, job: Job) -> Manifest:
        """The row's manifest as of now. It has not run since, so new files are guessed."""
        assert job.watched is not None
        places = self._places
        edited = [path for name in self._changed(record) for path in places.paths(name)]
        edited += filter(
            os.path.isfile, (os.path.join(places.folder, w) for w in job.watched.command[1:])
        )
        names = {
            *self._inputs(record["manifest"]),
            *filter(None, map(places.name, brought_in_by(edited, places.folder))),
            *(DECLARED + places.plain_name(path) for path in job.watched.declared_files()),
        }
        return {name: self._state(name) for name in names}

    def edited_midway(self, jobs: Iterable[Job]) -> dict[str, str]:
        """The methods whose rows are not all of one version, each with the files that differ."""
        self._outputs = self._find_outputs()
        rows = (self.current[job.key] for job in jobs if job.slot)
        used = {(row["of"], row["manifest"]) for row in rows}
        states, files = dict[tuple[str, str], str](), defaultdict[str, set[str]](set)
        for method, name in used:
            for file, state in self._inputs(name).items():
                if state in (EDITED, WRITTEN) or not is_same(
                    states.setdefault((method, file), state), state
                ):
                    files[method].add(file)
        return {method: _cause(changed) for method, changed in files.items()}


def _cause(files: set[str]) -> str:
    if "./" in files:
        return f"its folder has {UNWATCHED} to watch (over {MOST_FILES:,})"
    names = [in_words(file) for file in sorted(files)] or ["its definition"]
    more = f" and {len(names) - 3} more" if len(names) > 3 else ""
    return f"{', '.join(names[:3])}{more} changed"
