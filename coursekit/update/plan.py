"""Work out what an update would make of each file, without changing any."""

import ast
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from coursekit.errors import Problem
from coursekit.update.questions import merge_answers
from coursekit.update.record import RECORD, Record, as_text, digest
from coursekit.update.work import merge_topic

_CLUTTER = {"__MACOSX", "__pycache__", "results", "venv"}
_HIDDEN_BUT_GIVEN = {".github", ".gitignore"}
_MOST_BYTES = 50 * 2**20


@dataclass
class Plan:
    record: Record
    files: dict[str, bytes | None] = field(default_factory=dict)  # None deletes one.
    notes: list[str] = field(default_factory=list)


def read_release(path: Path) -> dict[str, bytes]:
    """Read a folder or a zip. The release may lie one folder down, as GitHub has it."""
    try:
        top = path if path.is_dir() else zipfile.Path(path)
        roots = [each for each in (top, *top.iterdir()) if (each / RECORD).is_file()]
        if len(roots) != 1:
            raise Problem(f"{path} does not hold one release: look for {RECORD}.")
        files, size = {}, 0
        for name, file in _walk(roots[0]):
            with file.open("rb") as stream:
                files[name] = stream.read(_MOST_BYTES + 1)
            if (size := size + len(files[name])) > _MOST_BYTES:
                raise Problem(f"{path} is too large to be a release.")
        return files
    except (OSError, zipfile.BadZipFile) as error:
        raise Problem(f"{path} cannot be read as a folder or a zip: {error}.") from None


def make_plan(top: Path, old: Record, release: dict[str, bytes]) -> Plan:
    new = _checked(release, old)
    plan = Plan(new)
    for name in sorted({*new.texts, *new.digests, *old.digests}):
        file = top / name
        if any(each.is_symlink() and not each.exists() for each in (file, file.parent)):
            raise Problem(f"{name} is behind a link that leads nowhere. Fix the link.")
        before, after = old.texts.get(name), new.texts.get(name)
        if after is not None and name not in new.digests:  # They write in it.
            if after != before or not file.exists():
                plan.files[name] = _merged(file, before, after, plan.notes).encode()
            continue
        mine = digest(file.read_bytes()) if file.exists() else None
        given, wanted = old.digests.get(name), new.digests.get(name)
        if mine == wanted:
            continue
        if mine in (None, given):
            plan.files[name] = release.get(name)
        elif wanted in (given, None):
            continue  # Only the student has changed it.
        elif before is not None and after is not None:
            plan.files[name] = _merged(file, before, after, plan.notes).encode()
        else:
            plan.files[name] = release[name]
            plan.notes.append(f"{name} was replaced. Yours is in the backup.")
    return plan


def _walk(
    folder: Path | zipfile.Path, prefix: str = ""
) -> Iterator[tuple[str, Path | zipfile.Path]]:
    for entry in folder.iterdir():
        # This also keeps out "..", and anything else that could lead elsewhere.
        is_plain = entry.name[:1] not in ("", ".") and not {*entry.name} & {*":\\"}
        if entry.name in _HIDDEN_BUT_GIVEN or (is_plain and entry.name not in _CLUTTER):
            if entry.is_dir():
                yield from _walk(entry, f"{prefix}{entry.name}/")
            else:
                yield prefix + entry.name, entry


def _checked(release: dict[str, bytes], old: Record) -> Record:
    try:
        new = Record.of(release)
    except ValueError as error:
        raise Problem("That release is damaged. Download it again.") from error
    if new.homework != old.homework:
        raise Problem(f"That release is of {new.homework}, not of {old.homework}.")
    # Work in it would pass for given code, which a later update may then replace.
    stated = Record.from_bytes(release[RECORD])
    for name in stated.texts.keys() - stated.digests.keys():
        if new.texts.get(name, "").count("TODO") < stated.texts[name].count("TODO"):
            raise Problem(f"Its {name} is not as released. Download it again.")
    return new


def _merged(file: Path, old: str | None, new: str, notes: list[str]) -> str:
    if not file.exists():
        return new
    try:
        mine = as_text(file.read_bytes())
        if mine in (old, new, ""):
            return new
        if file.suffix == ".md":
            return merge_answers(old or "", mine, new, notes)
        ast.parse(mine)
    except UnicodeDecodeError:
        raise Problem(f"{file.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (SyntaxError, ValueError) as error:
        reason = str(error).replace("<unknown>, ", "")
        raise Problem(f"{file.name} does not parse: {reason}. Fix that.") from None
    if old is None:
        raise Problem(f"The new release has a {file.name}, as you do. Rename yours.")
    return merge_topic(file.stem, old, mine, new, notes)
