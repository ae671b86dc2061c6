"""A worker's scratch folder: measuring it, and removing it whatever it holds."""

import os
import shutil
import subprocess
from pathlib import Path

MAX_FILE_BYTES = 16 * 2**20
MAX_BYTES = 64 * 2**20
MAX_ENTRIES = 1000


def is_overfull(folder: Path) -> bool:
    entries = size = 0
    pending = [str(folder)]
    while pending and entries <= MAX_ENTRIES and size <= MAX_BYTES:
        try:
            for entry in os.scandir(pending.pop()):
                entries += 1
                size += entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # The worker is still running, and has just removed it.
        except OSError:
            return True  # It is locked, or too deep to look into.
    return entries > MAX_ENTRIES or size > MAX_BYTES


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # These are slower, but they cope with locked folders and any depth.
        subprocess.run(["chmod", "-R", "u+rwx", folder], capture_output=True)
        subprocess.run(["rm", "-rf", folder], capture_output=True)
