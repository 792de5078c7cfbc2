"""Logs what a Python process reads, writes, imports and starts.

A worker imports this file, and every Python program that a method starts runs it at start-up. That
may be another environment's Python, so it uses only built-in modules and the syntax of 3.8.
"""

from __future__ import annotations

import os
import sys

LOG_VARIABLE = "PLANTEDNET_TRACE"
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
# For each audit event, where its path is among the arguments.
_READS = {"cpython.run_file": 0, "ctypes.dlopen": 0, "import": 1}
_ACCESS = {os.O_WRONLY: "write", os.O_RDWR: "update"}
_STARTS = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system")


def _is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def _is_standard(path: str) -> bool:
    return path.startswith((_STANDARD_LIBRARY, "<frozen")) and not _is_installed(path)


def _called_by_user() -> bool:
    """Libraries probe the machine with programs and optional imports, which decide no answer."""
    frame = sys._getframe()
    while frame.f_back and (frame.f_globals is globals() or _is_standard(frame.f_code.co_filename)):
        frame = frame.f_back
    return not _is_installed(frame.f_code.co_filename)


class Tracer:
    """An event is its fields, each ended by a zero byte, and then a line break and a zero byte."""

    def __init__(self, log: str) -> None:
        self.log, self.active = log, False
        self.seen: set[tuple[str, ...]] = set()
        sys.addaudithook(self._audit)
        sys.meta_path.insert(0, self)

    def note(self, *fields: str) -> None:
        if fields in self.seen and fields[0] != "start":
            return
        self.seen.add(fields)
        # Opened each time, since a program may close descriptors that it does not know.
        descriptor = os.open(self.log, os.O_WRONLY | os.O_APPEND)
        try:
            os.write(descriptor, os.fsencode("\0".join([*fields, "\n\0"])))
        finally:
            os.close(descriptor)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self.active and path is None and _called_by_user():
            self.note("import", name)

    def _audit(self, event: str, arguments: tuple[object, ...]) -> None:
        if not self.active:
            return
        if event == "open":
            access = arguments[2] & os.O_ACCMODE if isinstance(arguments[2], int) else os.O_RDONLY
            self._opened(_ACCESS.get(access, "read"), arguments[0])
        elif event == "sqlite3.connect":
            self._opened("update", arguments[0])
        elif event in _READS:
            self._opened("read", arguments[_READS[event]])
        elif event == "os.rename":
            self._opened("write", arguments[1])
        elif event in ("os.listdir", "os.scandir"):
            # Python's own search for modules lists folders too.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen import"):
                self._opened("list", arguments[0] or ".")
        elif event in _STARTS:
            line = ["sh", "-c", *arguments] if event == "os.system" else arguments[1]
            words = [_text(word) for word in (line if isinstance(line, (list, tuple)) else [line])]
            folder = _text(arguments[2]) if event == "subprocess.Popen" else ""
            starter = "user" if _called_by_user() else "library"
            self.note("start", starter, os.path.abspath(folder), *words)

    def _opened(self, kind: str, target: object) -> None:
        name = _text(target)
        if not name or name == self.log:
            return
        path = os.path.abspath(name)
        folder, file = os.path.split(path)
        if _is_standard(path):
            return
        if kind == "read" and folder.endswith("/__pycache__") and file.endswith(".pyc"):
            source = os.path.join(os.path.dirname(folder), file.partition(".")[0] + ".py")
            # Python's own check misses an edit within the same second. It now turns to the source.
            if not _is_installed(path) and os.stat(path).st_mtime_ns <= os.stat(source).st_ctime_ns:
                raise FileNotFoundError(path)
            path = source
        self.note(kind, path)


def _text(path: object) -> str:
    return os.fsdecode(path) if isinstance(path, (str, bytes, os.PathLike)) else ""


def _start_up() -> None:
    """Step out of the way of the environment's own sitecustomize, and begin to log."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours
    log = os.environ.get(LOG_VARIABLE, "")
    if hasattr(sys, "addaudithook") and os.path.exists(log):
        tracer = Tracer(log)
        tracer.note("traced")
        tracer.active = True


if __name__ == "sitecustomize":
    _start_up()
