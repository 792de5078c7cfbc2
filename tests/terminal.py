"""A program on a pseudo-terminal, where Ctrl-C reaches it as it does from a keyboard."""

import contextlib
import fcntl
import os
import pty
import select
import signal
import subprocess
import termios
import time

import psutil


def _take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits it as ignored.


class Terminal:
    """Use it in a `with` block, which kills the program's process group at the end.

    `options`, such as `cwd` and `env`, go to `subprocess.Popen`.
    """

    def __init__(self, arguments, **options):
        self._keyboard, device = pty.openpty()
        self._shown = b""
        self.process = subprocess.Popen(
            list(map(str, arguments)),
            stdin=device,
            stdout=device,
            stderr=device,
            start_new_session=True,
            preexec_fn=_take_terminal,
            **options,
        )
        os.close(device)
        self._usage, self._cpu = psutil.Process(self.process.pid), 0.0

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self._keyboard)

    @property
    def output(self):
        """All that the program has shown so far."""
        with contextlib.suppress(OSError):  # The program has closed its end.
            while select.select([self._keyboard], [], [], 0)[0]:
                if not (shown := os.read(self._keyboard, 2**16)):
                    break
                self._shown += shown
        return self._shown.decode(errors="replace")

    def cpu_seconds(self):
        """Of the program and its descendants."""
        with contextlib.suppress(psutil.Error):
            family = [self._usage, *self._usage.children(recursive=True)]
            self._cpu = max(self._cpu, sum(sum(member.cpu_times()[:4]) for member in family))
        return self._cpu

    def wait_until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while True:
            ended, output = self.process.poll() is not None, self.output
            if condition():
                return
            assert not ended, f"the program ended early:\n{output}"
            assert time.monotonic() < deadline, f"gave up waiting:\n{output}"
            time.sleep(0.01)

    def wait_for(self, text):
        self.wait_until(lambda: text in self.output)

    def let_it_work(self, cpu_seconds):
        """Wait until the program has computed for so long, however busy the machine is."""
        goal = self.cpu_seconds() + cpu_seconds
        self.wait_until(lambda: self.cpu_seconds() >= goal)

    def press_ctrl_c(self, until=None, patience=20):
        """Press once, and wait for the program to exit or for the text `until`.

        Returns the seconds that it took: by the clock, or in its own processor time if that is
        less, since a busy machine is not the program's fault. An idle wait uses no processor time,
        so make it last longer than `patience`.
        """

        def stopped():
            self.cpu_seconds()
            return until in self.output if until else self.process.poll() is not None

        assert self.process.poll() is None, f"the program ended early:\n{self.output}"
        started, cpu = time.monotonic(), self.cpu_seconds()
        os.write(self._keyboard, b"\x03")
        self.wait_until(stopped, patience)
        return min(time.monotonic() - started, self._cpu - cpu)
