"""The start of the grading process: import torch once, and fork the fork servers.

Its arguments are the descriptors of one connection for each lane.
"""

import gc
import os
import sys
from multiprocessing.connection import Connection


def main() -> None:
    gc.disable()  # Starting up makes little garbage, and collecting it is slow.
    # A worker cannot read this package, so all that it needs is imported now.
    from autograder.grading.inside import loader, warm_up  # noqa: F401
    from autograder.sandbox import self_check, server  # noqa: F401

    servers = [server.ForkServer(warm_up.warm_up) for _ in sys.argv[1:]]

    # Only from here on may anything secret come into this process.
    from autograder.grading.lanes import Lane, serve

    lines = [Connection(int(descriptor)) for descriptor in sys.argv[1:]]
    serve([Lane(*pair) for pair in zip(lines, servers, strict=True)])
    os._exit(0)  # Unloading torch would take a quarter of a second.


if __name__ == "__main__":
    main()
