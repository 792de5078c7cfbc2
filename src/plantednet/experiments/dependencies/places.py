"""Names for what a method depends on, and the present state of each.

A name stays the same when the experiment's folder or the environment is moved. It is a path from
the experiment's folder, or has one of the prefixes below. A file outside the folder has both its
relative and its absolute path, since it may or may not be moved or copied along with the folder.
"""

import functools
import hashlib
import os
import shutil
import site
import stat
import sys
import sysconfig
import time
from importlib.machinery import PathFinder
from pathlib import Path

import plantednet
from plantednet.runtime.seeds import digest

INSTALLED = "installed:"
IMPORT = "import:"
"""Where a module's name leads. A new file or another PYTHONPATH changes that, with no edit."""
LISTING = "listing:"
PROGRAM = "program:"
"""What a program's name leads to on the PATH."""
DECLARED = "depends:"
"""A file that the user has listed. No rule of ours may pass over it."""
_OR = "\0"

ABSENT = "absent"
OWN_PACKAGE = os.path.dirname(plantednet.__file__)
_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/run/", "/usr/share/", "/usr/lib/", "/var/cache/")
_USERS_DISKS = ("/dev/shm/", "/run/media/")
_CACHES = ("/__pycache__", "/.cache/", "/.config/", ".dist-info", ".egg-info")
_COARSEST_CLOCK = 2.0  # Seconds, of a file system's time stamps.

Signature = tuple[int, int, int, int]
_hashes: dict[str, tuple[Signature, str]] = {}


@functools.cache
def site_folders() -> tuple[str, ...]:
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return tuple(os.path.join(folder, "") for folder in folders)


def is_library(path: str) -> bool:
    ours = os.path.join(OWN_PACKAGE, ""), os.path.join(sysconfig.get_path("stdlib"), "")
    return path.startswith((*site_folders(), *ours)) or "/site-packages/" in path


def signature(path: str) -> Signature | None:
    """Changes with any write to a regular file. The first item is the time of that write."""
    try:
        facts = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(facts.st_mode):
        return None
    return facts.st_ctime_ns, facts.st_mtime_ns, facts.st_size, facts.st_ino


def file_hash(path: str) -> str:
    before = signature(path)
    if before is None:
        return ABSENT
    if path in _hashes and _hashes[path][0] == before:
        return _hashes[path][1]
    is_settled = time.time() - before[0] / 1e9 > _COARSEST_CLOCK
    try:
        with open(path, "rb") as file:
            content = hashlib.file_digest(file, "sha256").hexdigest()[:24]
    except OSError:
        return ABSENT
    if is_settled:
        _hashes[path] = before, content
    return content


class Places:
    def __init__(self, folder: Path) -> None:
        self.folder = os.path.join(folder, "")

    def name(self, path: str) -> str | None:
        """None for the machine's own files and for caches, which change by themselves."""
        name = self.plain_name(path)
        is_system = _OR in name and path.startswith(_SYSTEM) and not path.startswith(_USERS_DISKS)
        is_ours = path.startswith(OWN_PACKAGE + os.sep)  # Its version is in every row's key.
        is_cache = any(part in name.partition(_OR)[0] for part in _CACHES)
        return None if is_system or is_ours or is_cache else name

    def plain_name(self, path: str) -> str:
        if sites := [folder for folder in site_folders() if path.startswith(folder)]:
            return INSTALLED + path.removeprefix(sites[0])
        if path.startswith(self.folder):
            return "./" + path.removeprefix(self.folder)
        return f"{os.path.relpath(path, self.folder)}{_OR}{path}"

    def paths(self, name: str) -> list[str]:
        """Those of its possible places that exist."""
        name = name.removeprefix(DECLARED)
        if name.startswith(INSTALLED):
            paths = [folder + name.removeprefix(INSTALLED) for folder in site_folders()]
            return list(filter(os.path.exists, paths))[:1]
        places = (os.path.normpath(os.path.join(self.folder, path)) for path in name.split(_OR))
        return list(filter(os.path.exists, dict.fromkeys(places)))

    def state(self, name: str) -> str:
        if name.startswith(IMPORT):
            return self._origin(name.removeprefix(IMPORT))
        if name.startswith(PROGRAM):
            return file_hash(shutil.which(name.removeprefix(PROGRAM)) or "")
        of = self._listing if name.startswith(LISTING) else file_hash
        states = set(map(of, self.paths(name.removeprefix(LISTING)))) or {ABSENT}
        return states.pop() if len(states) == 1 else digest(sorted(states))

    @staticmethod
    def _listing(path: str) -> str:
        try:
            entries = os.listdir(path)
        except OSError:
            return ABSENT
        return digest(sorted(entry for entry in entries if not entry.startswith((".", "__"))))

    def _origin(self, module: str) -> str:
        search = [self.folder, *os.environ.get("PYTHONPATH", "").split(os.pathsep), *sys.path]
        folders = [os.path.abspath(folder) for folder in search if folder]
        for folder in folders:  # A finder's own listing may be older than a new file.
            if finder := sys.path_importer_cache.get(folder):
                getattr(finder, "invalidate_caches", lambda: None)()
        spec = PathFinder.find_spec(module, folders)
        for editable in sys.meta_path:
            if spec is None and "editable" in repr(editable).lower():
                spec = editable.find_spec(module, None)
        return (self.name(spec.origin) or "") if spec and spec.origin else ABSENT


def is_same(state: str, other: str) -> bool:
    """A module is in the same place if its relative or its absolute path is."""
    return any(a == b for a, b in zip(state.split(_OR), other.split(_OR), strict=False))


def in_words(name: str) -> str:
    if name.startswith(IMPORT):
        return f"the place of the module {name.removeprefix(IMPORT)}"
    if name.startswith(LISTING):
        return f"the list of files in {in_words(name.removeprefix(LISTING)) or '.'}"
    for prefix in PROGRAM, DECLARED, INSTALLED, "./":
        name = name.removeprefix(prefix)
    return min(name.split(_OR), key=len)
