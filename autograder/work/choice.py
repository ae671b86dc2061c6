"""Choose the work that is graded for a topic, and keep what is passed over."""

from collections.abc import Set
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.course.homework import Homework, Topic
from autograder.work.drafts import Draft
from autograder.work.excerpts import excerpt, other_excerpts
from autograder.work.names import some
from autograder.work.scripts import Script


@dataclass(frozen=True)
class Rival:
    """Work that was passed over. Grading it too shows whether that matters."""

    file: PurePosixPath
    modules: dict[str, str]  # Those that would differ, had this work been chosen.
    parts: frozenset[str]  # Those that it has work on.
    is_as_likely: bool = False  # Nothing says that the chosen work was the one meant.


@dataclass
class Choice:
    module: str
    file: PurePosixPath | None  # The topic's own, if the student has one.
    taken_from: dict[str, PurePosixPath] = field(default_factory=dict)  # By part.
    rivals: list[Rival] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def choose(topic: Topic, scripts: list[Script], homework: Homework) -> Choice | None:
    """Take the likeliest copy of the topic's file, and fill its gaps from elsewhere."""
    every = (Draft(script, topic, homework) for script in scripts)
    drafts = [each for each in every if each.has_the_name or each.defined]
    if not drafts:
        return None
    if len(drafts) == 1 and drafts[0].has_the_name:  # The usual case needs no parsing.
        return Choice(drafts[0].script.text, drafts[0].script.file)
    named = [each for each in drafts if each.has_the_name]
    imported = [each for each in drafts if any(x.imports(each) for x in named)]
    drafts.sort(key=lambda d: (d not in imported, d.likelihood, len(d.started)))
    main = drafts.pop() if drafts[-1].is_a_copy else None
    choice = Choice(topic.skeleton, None)
    sources: dict[str, Draft] = {}  # Of each part that is started.
    if main:
        choice.module, choice.file = main.script.text, main.script.file
        sources = dict.fromkeys(main.started, main)
    for draft in reversed(drafts):
        if main and draft in imported:  # It is a helper, unless a stub hides its work.
            parts = draft.started & main.defined.keys() - sources.keys()
            sources |= dict.fromkeys(draft.started - main.defined.keys(), draft)
            _fill(choice, draft, parts, sources)
        elif main and draft.is_a_copy:
            _pass_over_copy(choice, draft, main)
        else:
            gaps = draft.started - sources.keys() - draft.tied_to(sources)
            _fill(choice, draft, gaps, sources)
            _pass_over_parts(choice, draft, draft.started - gaps, sources)
    return choice if main or sources else None


def _fill(
    choice: Choice,
    draft: Draft,
    parts: Set[str],
    sources: dict[str, Draft],
) -> None:
    if parts:
        file = draft.script.file
        topic = draft.topic.name
        for other in other_excerpts(draft, parts):
            module = choice.module + other
            choice.rivals.append(Rival(file, {topic: module}, frozenset(parts)))
        if sources:  # What is added may reuse a name that the work so far relies on.
            choice.rivals.append(
                Rival(file, {topic: choice.module}, frozenset(sources))
            )
        choice.module += excerpt(draft, parts)
        choice.taken_from |= dict.fromkeys(parts, file)
        choice.notes.append(
            f"Graded as written in {file}, and added to the end of "
            f"{draft.topic.name}.py: {some(sorted(parts))}."
        )
        sources |= dict.fromkeys(parts, draft)


def _pass_over_copy(choice: Choice, draft: Draft, main: Draft) -> None:
    text, file, topic = draft.script.text, draft.script.file, draft.topic.name
    if draft.started and text.splitlines() != main.script.text.splitlines():
        is_as_likely = draft.likelihood == main.likelihood
        parts = draft.started
        choice.rivals.append(Rival(file, {topic: text}, parts, is_as_likely))
        choice.notes.append(
            f"{choice.file} was graded as {topic}.py, and {file} was not."
        )


def _pass_over_parts(
    choice: Choice, draft: Draft, parts: frozenset[str], sources: dict[str, Draft]
) -> None:
    if parts:
        file, module = draft.script.file, choice.module + excerpt(draft, parts)
        chosen = {sources[part] for part in parts & sources.keys()}
        is_as_likely = any(each.likelihood == draft.likelihood for each in chosen)
        choice.rivals.append(
            Rival(file, {draft.topic.name: module}, parts, is_as_likely)
        )
        choice.notes.append(f"{file} was passed over for {some(sorted(parts))}.")
