"""`term.csv`, and the files that take final grades to an LMS."""

from autograder.digest import digest_of
from autograder.exports.own_files import Output
from autograder.exports.uploads import EXCUSED, Uploads
from autograder.exports.waits import waits_for
from autograder.platforms.sheets import Cell, as_csv
from autograder.term.gradebook import Gradebooks
from autograder.term.students import Enrolment
from autograder.term.totals import Total

TERM_CSV = "term.csv"


def term_outputs(
    books: Gradebooks, totals: list[Total], uploads: Uploads, at_top: bool
) -> dict[str, Output]:
    """With an assignment's own uploads `at_top`, these need other names."""
    settings = books.course.settings.term
    begun = {name for name, book in books.books.items() if book.has_begun}
    names = [x for x in books.course.names if x in begun or x in settings.weights]
    header = ["student", "id", *names, "free_days_used", "total", "letter", "waits_for"]
    texts = {TERM_CSV: as_csv([header, *(_row(each, names, books) for each in totals)])}
    for name, upload in uploads.files.items():
        texts[name.replace("/", "/term-") if at_top else name] = upload.as_csv()
    return {name: _output(text.encode()) for name, text in texts.items()}


def what_it_lacks(total: Total, books: Gradebooks) -> list[str]:
    if total.total is not None:
        return []
    if total.student.enrolment is Enrolment.UNLISTED and books.students.has_roster:
        return ["a match with the roster"]
    if not any(books.course.settings.term.weights.values()):
        return ["term.weights in course.toml"]
    lacks = []
    for name in total.lacks:
        has_begun = name in books.books and books.books[name].has_begun
        reasons = (
            waits_for(total.scores[name]) if has_begun and name in total.scores else []
        )
        lacks.append(f"{name}: {' and '.join(reasons) or 'it has not been graded'}")
    return lacks or ["an assignment from which they are not excused"]


def _row(total: Total, names: list[str], books: Gradebooks) -> list[Cell]:
    person = total.student.person
    finals = {k: EXCUSED if x.is_excused else x.final for k, x in total.scores.items()}
    return [
        person.name,
        person.first_id,
        *map(finals.get, names),
        total.free_days_used,
        total.total,
        total.letter,
        "; ".join(what_it_lacks(total, books)),
    ]


def _output(data: bytes) -> Output:
    return Output(digest_of(data), lambda: [data])
