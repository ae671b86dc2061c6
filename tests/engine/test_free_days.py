"""A term's free late days."""

import pytest

from tests.engine.whole_term import WholeTerm, gradescope, work

FREE = "late.free_days = 3"


@pytest.fixture
def term(tmp_path, monkeypatch):
    term = WholeTerm(tmp_path, monkeypatch)
    term.configure(FREE)
    return term


@pytest.mark.parametrize("order", [1, -1])
def test_they_are_spent_in_order_of_due_date(term, order):
    for name, day in [("hw0", 7), ("hw1", 18)][::order]:
        term.grade(name, gradescope(("a", day, work())))
    assert term.cells("hw0", "free_days", "code") == [("2", "100")]
    assert term.cells("hw1", "free_days", "code") == [("1", "80")]
    assert "Free late days: used 2, 1 left." in term.feedback("hw0", "Student A")
    assert "20% lower.\nFree late days: used 1, 0 left." in term.feedback(
        "hw1", "Student A"
    )
    term.command("term")
    assert term.totals("free_days_used") == ["3"]


def test_a_homework_has_its_own_limit_and_penalty(term):
    term.configure(FREE, hw0="max_free_days = 1\npercent_per_day = 25")
    term.grade("hw0", gradescope(("a", 8, work())))
    term.grade("hw1", gradescope(("a", 18, work())))
    assert term.cells("hw0", "code") + term.cells("hw1", "code") == ["50", "90"]


@pytest.mark.parametrize(
    ("rule", "codes"), [("each", ["90", "100"]), ("fewest", ["90", "90"])]
)
def test_the_rule_for_teams(term, rule, codes):
    term.configure(f'{FREE}\nlate.team_free_days = "{rule}"')
    term.grade("hw0", gradescope(("a", 7, work()), ("b", 5, work())))
    term.grade("hw1", gradescope(("ab", 17, work())))
    assert term.cells("hw1", "code") == codes


@pytest.mark.parametrize(("limit", "code"), [(3, ""), (1, "100")])
def test_a_penalty_waits_only_if_it_depends_on_days_that_are_not_known(
    term, limit, code
):
    term.configure(FREE, hw0=f"max_free_days = {limit}")
    term.grade("hw0", {"studenta_LATE_7_1_a.py": ""}, roster=True)
    term.grade("hw1", gradescope(("a", 17, work())))
    assert term.cells("hw1", "code")[0] == code
    term.command("set", "hw0", "001", "days_late", 1)
    assert term.cells("hw1", "code")[0] == "100"


@pytest.mark.parametrize("decision", [("extend", 3), ("excuse",)])
def test_an_extension_or_an_excuse_gives_them_back(term, decision):
    term.grade("hw0", gradescope(("a", 8, work())))
    term.grade("hw1", gradescope(("a", 17, work())))
    printed = term.command(decision[0], "hw0", "Student A", *decision[1:])
    assert "hw1_two, Student A (a@example.edu): code from 80 to 100" in printed
