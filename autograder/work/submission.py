"""Turn a folder or zip into a submission: what is graded, and what is passed over."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from autograder.course.homework import Homework
from autograder.errors import NotGraded
from autograder.work.choice import Choice, Rival, choose
from autograder.work.data_files import (
    MAX_DATA_FILE_MB,
    data_files,
    helper_modules,
    rival_helpers,
)
from autograder.work.documents import Document
from autograder.work.drafts import Draft
from autograder.work.files import Files, read_files
from autograder.work.names import GIVEN_FOLDERS, OTHER_FORMS, may_be_code
from autograder.work.scripts import Script, scripts_in
from autograder.work.skeletons import may_hold_parts
from autograder.work.text import as_source

_MAX_READ_MB = 64
_MOST_NOTES_ON_DOCUMENTS = 5


@dataclass
class Submission:
    modules: dict[str, str]  # By their dotted names within the homework's package.
    data: dict[str, bytes] = field(default_factory=dict)  # By path, for each worker.
    notes: list[str] = field(default_factory=list)  # On which files were graded.
    choices: dict[str, Choice] = field(default_factory=dict)  # By topic.
    rivals: list[Rival] = field(default_factory=list)
    scripts: list[Script] = field(default_factory=list)  # But not the topics' own.
    documents: list[Document] = field(default_factory=list)  # All other files.
    file_names: set[str] = field(default_factory=set)  # Of all but the Python files.
    other_form: PurePosixPath | None = None  # Suspect, if no part is started.

    def file_of(self, part: str) -> PurePosixPath | None:
        """Name the file from which a part is graded."""
        choice = self.choices.get(part.partition(".")[0])
        return choice.taken_from.get(part, choice.file) if choice else None

    def is_from_elsewhere(self, part: str) -> bool:
        return any(part in each.taken_from for each in self.choices.values())

    def unread_work(self, part: str, homework: Homework) -> PurePosixPath | None:
        """Name a file that may have work on `part`, in a form that cannot be graded."""
        topic = homework.topic_of(part)
        choice = self.choices.get(topic.name, Choice("", None))
        module = Script(PurePosixPath(f"{topic.name}.py"), (choice.module,))
        graded = Draft(module, topic, homework)
        for script in self.scripts:
            if Draft(script, topic, homework).has_loose_work(part):
                return script.file
        for document in self.documents:
            if document.may_hold(topic, part) and document.differs(
                topic, graded.defined.get(part), is_started=part in graded.started
            ):
                return document.file
        return None


def read_submission(path: Path, homework: Homework) -> Submission:
    return submission_in(read_for_grading(path), homework)


def read_for_grading(path: Path) -> Files:
    def keep(file: PurePosixPath, size: int) -> bool:
        return size <= MAX_DATA_FILE_MB * 2**20 or file.suffix.lower() in OTHER_FORMS

    return read_files(path, keep, room_mb=_MAX_READ_MB)


def submission_in(files: Files, homework: Homework) -> Submission:
    """This parses a student's code, so only a judge calls it, under its deadline."""
    contents = files.python | files.kept
    scripts = [each for pair in contents.items() for each in scripts_in(*pair)]
    choices = {
        name: choice
        for name, topic in homework.topics.items()
        if (choice := choose(topic, scripts, homework))
    }
    if not choices:
        _refuse_unless_empty(files, homework)
    own = {each.file for each in choices.values() if each.file}
    graded = own.union(*(each.taken_from.values() for each in choices.values()))
    homes = sorted({file.parent for file in graded})
    modules = helper_modules(homes, scripts, homework)
    modules |= {name: each.module for name, each in choices.items()}
    data = data_files(homes, files, modules, homework)
    code = {each.file for each in scripts}
    documents = [
        Document(file, contents.get(file))
        for file in [*files.python, *files.others]
        if file not in code and GIVEN_FOLDERS.isdisjoint(file.parts)
    ]
    unread = [each for each in documents if _is_suspect(each, homework)]
    notes = [note for each in choices.values() for note in each.notes] + [
        f"{each.file} was not graded, as no Python could be read from it."
        for each in unread[:_MOST_NOTES_ON_DOCUMENTS]
    ]
    helpers = list(rival_helpers(modules, scripts, homework))
    notes += [
        f"{each.file} was passed over for another of its name." for each in helpers
    ]
    return Submission(
        modules,
        data,
        notes,
        choices,
        [*(rival for each in choices.values() for rival in each.rivals), *helpers],
        [
            s
            for s in scripts
            if s.file not in own and GIVEN_FOLDERS.isdisjoint(s.file.parts)
        ],
        documents,
        {file.name for file in files.others},
        _other_form(files, homework),
    )


def _is_suspect(document: Document, homework: Homework) -> bool:
    return may_be_code(document.file) or may_hold_parts(
        as_source(document.data or b""), homework
    )


def _other_form(files: Files, homework: Homework) -> PurePosixPath | None:
    others = (each for each in files.others if each.name != f"{homework.name}.ipynb")
    return next((x for x in others if x.suffix.lower() in OTHER_FORMS - {".txt"}), None)


def _refuse_unless_empty(files: Files, homework: Homework) -> None:
    """A zero would be wrong for work in another form, or for another homework."""
    unread = [_other_form(files, homework), *files.python, *sorted(files.clutter)]
    if file := next(filter(None, unread), None):
        raise NotGraded(
            f"Its work may be in {file}, in which no part of {homework.name} was "
            "found. Is it another homework, or in another form?"
        )
    if files.others:
        raise NotGraded("It holds no Python file. Was the code left out?")
