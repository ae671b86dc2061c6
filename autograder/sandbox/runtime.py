"""The worker's side of the channel: run each call, and send back what it returns."""

import os
import pickle
import struct
from typing import NoReturn

import msgspec

HEADER = struct.Struct("!I")  # The length of the message that follows.
CHANNEL = 3
OUT_OF_MEMORY = 112  # An exit status, since there may be no memory left to say more.

# Bound now, so that a student who patches a module does not cut the line.
_write, _exit = os.write, os._exit
_loads, _encode = pickle.loads, msgspec.msgpack.encode


def serve() -> NoReturn:
    """Answer calls until the trusted side hangs up."""
    try:
        with open(CHANNEL, "rb") as channel:
            while header := channel.read(HEADER.size):
                send(_loads(channel.read(*HEADER.unpack(header)))())
    except MemoryError:
        _exit(OUT_OF_MEMORY)
    finally:
        _exit(1)


def send(message: object) -> None:
    """Send a message. A call may use this to report its progress before it returns."""
    body = _encode(message)
    data = HEADER.pack(len(body)) + body
    while data:
        data = data[_write(CHANNEL, data) :]
