"""Say why pip could not download a file, and what to do about it.

Whatever kept pip from its index, its last words are "No matching distribution".
"""

import re

_SETTINGS = "HTTPS_PROXY and `python -m pip config list`"
# The first that fits is the cause: a proxy's failure is also a failure to connect.
_CAUSES = {
    r"No module named pip": (
        "This Python has no pip. Run `python -m ensurepip`, and try again."
    ),
    r"No space left on device|Disk quota exceeded|not enough space on the disk": (
        "The disk is full. Make room, or set LM_COURSE_CACHE to a folder on another."
    ),
    r"CERTIFICATE_VERIFY_FAILED|SSLCertVerificationError": (
        "The server's certificate is not trusted, as happens on a network that "
        "inspects its traffic. Try another network, or set PIP_CERT to the "
        "certificate file that this one's help desk gives out."
    ),
    r"(Tunnel connection failed:|HTTP error) 407|407 Client Error": (
        "Your proxy wants a name and a password (407). Set HTTPS_PROXY to "
        "http://NAME:PASSWORD@PROXY:PORT, or try another network."
    ),
    r"Tunnel connection failed": (
        "Your proxy refused the download. Ask its administrator to allow pip, or "
        "try another network."
    ),
    r"ProxyError|connect to proxy": (
        f"Your proxy cannot be reached. Check {_SETTINGS}."
    ),
    r"HTTP error 40[13]|40[13] Client Error": (
        "The package index, or a proxy or firewall on the way, refused the download. "
        f"Try another network, or check {_SETTINGS}."
    ),
    r"HTTP error (429|5\d\d)|(429 Client|5\d\d Server) Error|too many \d+ error": (
        "The package index, or a proxy on the way, is out of order. Try again later."
    ),
    r"SSLError": (
        "No secure connection could be made. Sign in to the network if it asks you "
        f"to, or check {_SETTINGS}."
    ),
    r"(Connection|Timeout|NameResolution|Protocol)Error|[Cc]onnection error": (
        "The network cannot be reached, or the connection broke. Check that you are "
        "online, and try again."
    ),
    r"DO NOT MATCH THE HASHES|Wheel .* is invalid": (
        "The file arrived damaged, or the network sent a page of its own instead. "
        "Sign in to the network if it asks you to, and try again."
    ),
}
_LONGEST_QUOTATION = 300


def why_pip_failed(log: str) -> str:
    """Name the cause and the next step, and quote the line that shows the cause."""
    lines = log.strip().splitlines()[::-1]  # The last try is the one that counted.
    for sign, cause in _CAUSES.items():
        for line in lines:
            if found := re.search(sign, line):
                said = line[found.start() :][:_LONGEST_QUOTATION]
                return f"{cause}\n(pip said: {said})"
    return f"Check {_SETTINGS}.\n(pip said: {''.join(lines[:1])})"
