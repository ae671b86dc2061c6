"""The hidden graders of each real homework, through the real sandbox."""

import ast
import functools
import re
from dataclasses import replace

import pytest

from autograder.audit.run import QUICK, audit, with_every_topic_required
from autograder.audit.table import describe
from autograder.course.bans import bans_of
from autograder.course.homework import load_homework
from autograder.course.layout import Layout
from coursekit.parts import find_function


@functools.cache
def homework_named(name):
    return with_every_topic_required(load_homework(name))


@pytest.fixture(params=Layout().homeworks())
def homework(request):
    return homework_named(request.param)


def test_the_quick_audit_passes(homework):
    findings = audit(homework, depth=replace(QUICK, every_nth_mutant=20))
    assert findings.passed, describe(findings)


def test_a_docstring_rules_out_just_what_is_blocked(homework):
    bans = bans_of(homework)
    for part in homework.parts:
        skeleton = ast.parse(homework.topic_of(part).skeleton)
        docstring = ast.get_docstring(find_function(skeleton, part)) or ""
        docstring = docstring.replace("\n\n", "¶").replace("\n", " ")
        # What follows "nor what" or "or nn" only gives examples.
        rule = re.search(r"Do not call (.*?)(, nor what|, or `nn|¶|$)", docstring)
        stated = re.findall(r"`([\w.]+)`", rule[1]) if rule else []
        blocked = [ban.function for ban in bans.get(part, ())]
        assert layers_by_name(stated) == layers_by_name(blocked), part


def layers_by_name(functions):
    return {name.removesuffix(".forward") for name in functions}
