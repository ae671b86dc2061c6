"""Decide whether points that a submission lost may not be the student's to lose.

If so it is held: it has no score until staff have looked. Only a part that is worth
points can hold a submission, and only if its points are in doubt.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from autograder.course.homework import Homework
from autograder.grading.inside.messages import Raised
from autograder.grading.newer_python import THIS_PYTHON, newer_pythons, pythons_needed
from autograder.grading.scoring import Scoring
from autograder.syntax.outline import needed_by, outline
from autograder.work.choice import Rival
from autograder.work.names import some
from autograder.work.submission import Submission
from coursekit.parts import NOT_STARTED

_MOST_RIVALS = 40  # Each takes as long as a submission to grade.


@dataclass(frozen=True)
class Holds:
    homework: Homework
    submission: Submission
    scoring: Scoring
    counted: list[str]  # The parts that are worth points.
    score_other: Callable[[dict[str, str]], Scoring]  # Scores other modules.

    def reason(self) -> str | None:
        """Return the first cause that is found, with the next step."""
        checks = [self._unread, self._passed_over, self._refused, self._left_behind]
        checks.append(self._newer_python)
        return next((reason for check in checks for reason in check()), None)

    @property
    def _failed(self) -> list[str]:
        return [part for part in self.counted if part in self.scoring.failed]

    def _unread(self) -> Iterator[str]:
        is_untouched = self.scoring.loaded.unusable.keys() >= set(self.homework.parts)
        anywhere = self.submission.other_form if is_untouched else None
        for part in self._failed:
            if file := self.submission.unread_work(part, self.homework) or anywhere:
                yield (
                    f"Work on {part} may be in {file}, which cannot be graded. Put "
                    f"that work in {_file(part)}, as plain text, or remove the file."
                )

    def _passed_over(self) -> Iterator[str]:
        tried = 0
        for rival in self.submission.rivals:
            stake = self.counted if rival.is_as_likely else self._failed
            if not (parts := [part for part in stake if part in rival.parts]):
                continue
            tried += 1
            if tried <= _MOST_RIVALS:
                parts = self._affected(rival, parts)
            if parts:
                graded = self.submission.file_of(parts[0])
                has = f"{graded} and {rival.file} disagree on the code for"
                if graded == rival.file:
                    has = f"{graded} has more than one version of the code for"
                yield f"{has} {some(parts, 3)}. Keep the one that should count."

    def _affected(self, rival: Rival, parts: list[str]) -> list[str]:
        is_a_topic = not rival.modules.keys().isdisjoint(self.homework.topics)
        if untouched := [x for x in parts if is_a_topic and self._is_untouched(x)]:
            return untouched
        other = self.score_other(self.submission.modules | rival.modules)
        gains = {part: other.earned(part) - self.scoring.earned(part) for part in parts}
        return [
            p for p, gain in gains.items() if gain > 0 or (gain and rival.is_as_likely)
        ]

    def _refused(self) -> Iterator[str]:
        for part in self._failed:
            at_the_top = self.scoring.loaded.was_refused and self._lacks_a_name(part)
            if at_the_top or self.scoring.outcomes[part].was_refused:
                yield (
                    f"{part} needs a process, a GPU or a file that the grader does not "
                    "allow. Do without multiprocessing and asyncio, stay on the CPU, "
                    "and use only plain, unhidden files in the homework's folder."
                )

    def _left_behind(self) -> Iterator[str]:
        """Look for something that was handed in, and that the worker did not get."""
        skipped = [x for notes in self.scoring.loaded.notes.values() for x in notes]
        for part in self._failed:
            errors = [f"{each.kind}: {each.message}" for each in self._errors(part)]
            errors += skipped if self._lacks_a_name(part) else []
            missing = " ".join(each for each in errors if "FileNotFoundError" in each)
            for name in sorted(self.submission.file_names) if missing else []:
                if re.search(rf"[ '/]{re.escape(name)}[ ']", missing):
                    yield (
                        f"{part} needs {name}, which is too large for the grader or is "
                        "not where the code looks for it. Do without it, or move it."
                    )
            if self._lacks_a_name(part) and self.submission.is_from_elsewhere(part):
                yield (
                    f"{part} was taken from {self.submission.file_of(part)}, and uses "
                    f"a name that it lacks without the rest of that. Put it in "
                    f"{_file(part)}, with all that it uses."
                )

    def _newer_python(self) -> Iterator[str]:
        unusable = self.scoring.loaded.unusable
        suspects = [
            part
            for part in (self._failed if newer_pythons() else [])
            if self._errors(part) or unusable.get(part, NOT_STARTED) != NOT_STARTED
        ]
        needed = pythons_needed({part: self._code_of(part) for part in suspects})
        if needed:
            python = max(needed.values(), key=newer_pythons().index)
            yield (
                f"The code of {some(list(needed), 3)} needs Python {python}, and the "
                f"grader has {THIS_PYTHON}. To grade it, staff run `make setup "
                f"PYTHON=python{python} VENV=.venv-{python}`, and then the same "
                f"command with .venv-{python}/bin/autograder."
            )

    def _code_of(self, part: str) -> str:
        """Return a part with what it uses, and the helper modules that those import."""
        modules, topic = self.submission.modules, self.homework.topic_of(part)
        statements = outline(modules.get(topic.name, ""), topic.skeleton)
        owner = part.split(".")[1]
        wanted = [s for s in statements if owner in s.sets or s.imports.endswith("*")]
        code = "\n".join(each.text for each in needed_by(wanted, statements))
        helpers = {
            name: modules[name] for name in modules.keys() - self.homework.topics.keys()
        }
        while used := sorted(x for x in helpers if _is_imported(x, code)):
            code = "\n".join([code, *map(helpers.pop, used)])
        return code

    def _errors(self, part: str) -> list[Raised]:
        own = self.scoring.outcomes[part].own
        return [e for e in own.errors if e.kind != "NotImplementedError"] if own else []

    def _lacks_a_name(self, part: str) -> bool:
        return any(each.kind == "NameError" for each in self._errors(part))

    def _is_untouched(self, part: str) -> bool:
        return self.scoring.loaded.unusable.get(part) == NOT_STARTED


def _file(part: str) -> str:
    return f"{part.partition('.')[0]}.py"


def _is_imported(module: str, code: str) -> bool:
    name = module.rpartition(".")[2]
    lines = (
        line.replace(".", " ").replace(",", " ").split() for line in code.split("\n")
    )
    return any("import" in words and name in words for words in lines)
