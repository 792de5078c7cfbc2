"""Starts programs for a worker, and reports each one's status, seconds and peak memory.

The system counts the memory of a program's parent towards the program's own peak. So the parent is
this bare Python, and not the worker, which holds the libraries and a network.
"""

import marshal
import os
import signal
import sys
import time


def serve(requests: int, replies: int) -> None:
    for descriptor in requests, replies:
        os.set_inheritable(descriptor, False)
    with open(requests, "rb") as source, open(replies, "wb", buffering=0) as sink:
        while source.peek(1):
            arguments, folder = marshal.load(source)
            try:
                os.chdir(folder)
                start = time.perf_counter()
                defaults = signal.SIGPIPE, signal.SIGXFSZ  # Python ignores them.
                child = os.posix_spawn(arguments[0], arguments, os.environ, setsigdef=defaults)
                _, status, usage = os.wait4(child, 0)
                seconds = time.perf_counter() - start
            except OSError as error:
                marshal.dump(str(error), sink)
            else:
                peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
                marshal.dump((os.waitstatus_to_exitcode(status), seconds, peak), sink)


if __name__ == "__main__":
    serve(*map(int, sys.argv[1:]))
