"""The start of the grading process: import torch once, and fork the fork servers.

Its argument is the descriptor of the first lane's line, on which the others arrive.
"""

import gc
import os
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle


def main() -> None:
    gc.disable()  # Starting up makes little garbage, and collecting it is slow.
    # A worker cannot read this package, so all that it needs is imported now.
    from autograder.grading.inside import libraries, loader, warm_up  # noqa: F401
    from autograder.sandbox import self_check, server  # noqa: F401

    first = Connection(int(sys.argv[1]))
    lines = [first, *(Connection(recv_handle(first)) for _ in range(first.recv() - 1))]
    servers = [server.ForkServer(warm_up.warm_up) for _ in lines]

    # Only from here on may anything secret come into this process.
    from autograder.grading.lanes import Lane, serve

    serve([Lane(*pair) for pair in zip(lines, servers, strict=True)])
    os._exit(0)  # Unloading torch would take a quarter of a second.


if __name__ == "__main__":
    with suppress(EOFError):  # The command ended before it had any work to give.
        main()
