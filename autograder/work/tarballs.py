"""Repack a tarball as a zip, so that one reader and its limits serve for both."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib

_NAME = re.compile(r"(\.tar( ?\(\d+\)|-\d+)?(\.gz|\.bz2|\.xz)?|\.tgz)$", re.I)


def is_tarball(file_name: str) -> bool:
    return bool(_NAME.search(file_name))


def as_zip(packed: bytes, most_bytes: int) -> io.BytesIO | None:
    """Return None for one that is damaged, or unpacks to too much."""
    zipped = io.BytesIO()
    try:
        # tarfile would unpack a header of any size, so it gets a bounded copy.
        unpacked = _unpacked(packed, most_bytes)
        with tarfile.TarFile(fileobj=io.BytesIO(unpacked)) as tar:
            members = tar.getmembers()
            if most_bytes <= max(len(unpacked), sum(each.size for each in members)):
                return None
            with zipfile.ZipFile(zipped, "w") as archive:
                for member in members:
                    if member.isfile() and (file := tar.extractfile(member)):
                        archive.writestr(zipfile.ZipInfo(member.name), file.read())
    except (
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        EOFError,
        OSError,
        ValueError,
    ):
        return None
    return zipped


def _unpacked(data: bytes, most_bytes: int) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        return gzip.open(io.BytesIO(data)).read(most_bytes)
    if data.startswith(b"\xfd7zXZ"):
        return lzma.LZMADecompressor(memlimit=most_bytes).decompress(data, most_bytes)
    return bz2.open(io.BytesIO(data)).read(most_bytes) if data[:3] == b"BZh" else data
