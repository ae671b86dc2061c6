"""A term as one command works on it: its facts, and what the rules make of them now."""

from pathlib import Path

from autograder.course.assignments import Course
from autograder.term.database import Term
from autograder.term.gradebook import Gradebook, Gradebooks
from autograder.term.works import Works

AT_TOP = "at top"  # A note: the assignment whose files lie in the term's own folder.


class Session:
    def __init__(self, term: Term, course: Course) -> None:
        self.term, self.course, self.works = term, course, Works(term)
        self.warnings: list[str] = []
        self._books: Gradebooks | None = None
        self._also = ""

    @property
    def books(self) -> Gradebooks:
        """Apply the rules again if there are new facts."""
        facts = self.term.facts
        if self._books is None or self._books.facts is not facts:
            self._books = Gradebooks(facts, self.course, self.works.of, self._also)
        return self._books

    def book(self, name: str) -> Gradebook:
        """Return an assignment's, even if the term has nothing of it yet."""
        self._also = self.course.assignment(name).name
        if self._books and self._also not in self._books.books:
            self._books = None
        return self.books.books[self._also]

    def folder(self, assignment: str) -> Path:
        is_at_top = self.term.note(AT_TOP) == assignment
        return self.term.folder if is_at_top else self.term.folder / assignment
