"""The term's SQLite database, and its files, each stored once under its digest."""

import os
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO, Any, TypeVar

import msgspec
import sqlalchemy as sql
from msgspec.structs import replace

from autograder.atomic import only_writer
from autograder.digest import digest_of_file
from autograder.errors import AutograderError
from autograder.grading.grades import Grade
from autograder.grading.weights import Test, credit_of, tests_of
from autograder.term.facts import Attempt, Decision, Facts, Import, Kind, Result, Shown

DATABASE, STORE = "term.db", "term-files"
FORMAT = 2  # The revision of the latest migration.
Fact = TypeVar("Fact")


class Term:
    """One open term. Nothing that is added lasts until `commit`."""

    def __init__(self, folder: Path, connection: sql.Connection, author: str) -> None:
        self.folder, self.author, self._connection = folder, author, connection
        metadata = sql.MetaData()
        metadata.reflect(connection)
        self._tables = metadata.tables
        self.reload()

    def reload(self) -> None:
        self._imports = self.load("imports", Import)
        self._attempts = {each.key: each for each in self.load("attempts", Attempt)}
        self._decisions = self.load("decisions", Decision)
        self._results = self._load_results()
        self._facts: Facts | None = None

    @property
    def facts(self) -> Facts:
        lists = self._imports, self._attempts, self._results, self._decisions
        self._facts = self._facts or Facts(*lists)
        return self._facts

    def add_import(self, new: Import, attempts: Iterable[Attempt] = ()) -> Import:
        fresh = {each.key: each for each in attempts if each.key not in self._attempts}
        self.insert("attempts", fresh.values())
        self._attempts |= fresh
        return self._append("imports", self._imports, [new])[0]

    @property
    def next_decision(self) -> int:
        return self._decisions[-1].number + 1 if self._decisions else 1

    def decide(self, decisions: Iterable[Decision]) -> list[Decision]:
        return self._append("decisions", self._decisions, decisions)

    def add_result(self, result: Result, grade: Grade) -> None:
        """Take the tests, their credit and any hold from `grade`."""
        result = replace(
            result,
            number=self._results[-1].number + 1 if self._results else 1,
            time=result.time or _now(),
            tests=tests_of(grade),
            credit=credit_of(grade),
            not_graded=grade.not_graded or "",
        )
        packed = {"tests": result.tests, "credit": result.credit, "grade": grade}
        row = msgspec.to_builtins(replace(result, tests=(), credit=()))
        self.insert("results", [row | {k: _pack(v) for k, v in packed.items()}])
        self._results.append(result)
        self._facts = None

    def grade(self, result: int) -> Grade:
        """Load a result whole, with its feedback."""
        return _unpack(self.cell("results", "grade", result), Grade)

    def last_shown(self, assignment: str) -> list[Shown]:
        """Return the latest row of each student, the oldest first."""
        table = self._tables["shown"]
        latest = sql.select(sql.func.max(table.c.number)).group_by(table.c.student)
        latest = latest.where(table.c.assignment == assignment)
        return self.load("shown", Shown, number=latest)

    def note(self, key: str) -> Any:
        return self.cell("notes", "value", key)

    def set_note(self, key: str, value: object) -> None:
        self.insert("notes", [{"key": key, "value": value}])

    def file(self, digest: str) -> Path:
        return self.folder / STORE / f"{digest}.zip"

    def stored(self, digest: str) -> Path:
        if not self.file(digest).is_file():
            raise AutograderError(
                f"{self.file(digest)} is missing. Restore it from a backup, or give the"
                " download that had it again."
            )
        return self.file(digest)

    def store(self, write: Callable[[IO[bytes]], object]) -> str:
        """Keep the zip that `write` makes, and return its digest."""
        draft = self.file("unfinished")
        draft.parent.mkdir(mode=0o700, exist_ok=True)
        try:
            with draft.open("wb") as stream:
                write(stream)
                stream.flush()
                digest = digest_of_file(draft)
                if not self.file(digest).exists():
                    os.fsync(stream.fileno())
                    draft.replace(self.file(digest))
        finally:
            draft.unlink(missing_ok=True)
        return digest

    def drop_unused_files(self) -> None:
        used = {each.file for each in self._attempts.values()}
        used |= {each.file for each in self._results}
        used |= {str(each.value) for each in self._decisions if each.kind is Kind.FIX}
        used |= {work["file"] for (work,) in self.rows("works", "work")}
        for file in (self.folder / STORE).glob(f"{'[0-9a-f]' * 32}.zip"):
            if file.stem not in used:
                file.unlink()

    def commit(self) -> None:
        self._connection.commit()

    def compact(self, to: Path | None = None) -> None:
        """Write the database afresh, or a copy of it, with nothing that was deleted."""
        self.commit()
        driver: Any = self._connection.connection.driver_connection
        driver.execute(*(("VACUUM INTO ?", [str(to)]) if to else ("VACUUM",)))

    def rows(self, name: str, *columns: str, **among: Any) -> list[Any]:
        """Return some columns of the rows whose cells are `among` the given ones."""
        table = self._tables[name].c
        query = sql.select(*(table[each] for each in columns))
        query = query.where(*(table[k].in_(values) for k, values in among.items()))
        return list(self._connection.execute(query.order_by(sql.text("rowid"))).all())

    def load(self, name: str, kind: type[Fact], **among: Any) -> list[Fact]:
        decode = msgspec.json.Decoder(kind).decode
        return [decode(text) for (text,) in self.rows(name, "fact", **among)]

    def cell(self, name: str, column: str, key: int | str) -> Any:
        table = self._tables[name]
        query = sql.select(table.c[column]).where(table.primary_key.c[0] == key)
        return self._connection.scalar(query)

    def insert(self, name: str, rows: Iterable[object]) -> None:
        """Add facts, or rows as they are. One with a key that is there replaces it."""
        table = self._tables[name]
        if found := [x if isinstance(x, dict) else _row(x, table) for x in rows]:
            self._connection.execute(table.insert().prefix_with("OR REPLACE"), found)

    def delete(self, name: str, column: str, values: Collection[object]) -> None:
        table = self._tables[name]
        statement = table.delete().where(table.c[column] == sql.bindparam("gone"))
        if values:
            self._connection.execute(statement, [{"gone": each} for each in values])

    def _append(self, name: str, known: list[Any], facts: Iterable[Any]) -> list[Any]:
        """Number them, and sign those that do not come from an earlier record."""
        start, now = known[-1].number + 1 if known else 1, _now()
        new = [
            replace(x, number=n, author=x.author or self.author, time=x.time or now)
            for n, x in enumerate(facts, start)
        ]
        self.insert(name, new)
        known += new
        self._facts = None if new else self._facts
        return new

    def _load_results(self) -> list[Result]:
        fields = Result.__struct_fields__
        tests = cache(lambda data: _unpack(data, tuple[Test, ...]))
        credit = cache(lambda data: _unpack(data, tuple[float, ...]))
        found = []
        for row in self.rows("results", *fields):
            cells = dict(zip(fields, row, strict=True))
            cells |= {"tests": tests(row.tests), "credit": credit(row.credit)}
            cells["time"] = datetime.fromisoformat(row.time)
            found.append(Result(**cells))
        return found


@contextmanager
def open_term(folder: Path, author: str) -> Iterator[Term]:
    """Open or start a term. If the command fails, what it has not committed is gone."""
    file = folder / DATABASE
    with only_writer(folder):
        is_new = not os.path.lexists(file)
        if is_new and os.path.lexists(folder / STORE):
            raise AutograderError(
                f"{folder / STORE} has no {DATABASE} beside it. Restore that, "
                "or move the folder."
            )
        engine = sql.create_engine(
            sql.URL.create("sqlite", database=str(file)),
            poolclass=sql.NullPool,
            connect_args={"isolation_level": None},
            json_serializer=lambda value: msgspec.json.encode(value).decode(),
            json_deserializer=msgspec.json.decode,
        )
        # Python's driver would leave a migration's statements out of the transaction.
        sql.event.listen(engine, "begin", lambda line: line.exec_driver_sql("BEGIN"))
        try:
            with engine.connect() as connection:
                _migrate(connection, file)
                term = Term(folder, connection, author)
                try:
                    yield term
                    term.commit()
                except BaseException:
                    connection.rollback()
                    if sql.inspect(connection).get_table_names():
                        term.reload()
                        term.drop_unused_files()
                    raise
        except sql.exc.DatabaseError as error:
            raise AutograderError(
                f"{file} cannot be used: {error.orig}. If the disk is full, make room, "
                "and the same command carries on. If the file is damaged, restore a "
                "backup. If it is a file of your own, move it."
            ) from error
        finally:
            if is_new and file.exists() and not file.stat().st_size:
                _remove_all_trace(file)


def _migrate(connection: sql.Connection, file: Path) -> None:
    tables = sql.inspect(connection).get_table_names()
    if tables and not {"alembic_version", "attempts"} <= set(tables):
        raise AutograderError(f"{file} is not a term of this autograder. Move it.")
    query = sql.text("SELECT version_num FROM alembic_version")
    revision = int(connection.scalar(query)) if tables else 0
    if revision > FORMAT:
        raise AutograderError(f"{file} is from a newer autograder. Use that one.")
    if revision < FORMAT:
        from alembic import command, config  # Slow to load, and seldom needed.

        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "autograder.term:migrations")
        command.upgrade(settings, "head")


def _remove_all_trace(database: Path) -> None:
    """Undo the start of a term whose first command was refused."""
    database.unlink()
    for file in database.with_name(STORE).glob(f"{'[0-9a-f]' * 32}.zip"):
        file.unlink()
    with suppress(OSError):
        database.with_name(STORE).rmdir()


def _row(fact: Any, table: sql.Table) -> dict[str, Any]:
    cells = {each.name: getattr(fact, each.name, None) for each in table.c}
    return cells | {"fact": msgspec.json.encode(fact).decode()}


def _pack(value: object) -> bytes:
    return zlib.compress(msgspec.json.encode(value), level=3)


def _unpack(data: bytes, kind: type[Fact]) -> Fact:
    return msgspec.json.decode(zlib.decompress(data), type=kind)


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
