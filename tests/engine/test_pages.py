"""The report and the questions' pages, in a real browser."""

import base64
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import sync_playwright

from autograder.exports.overview import distribution
from coursekit.answers import PLACEHOLDER
from tests.engine.downloads import LAYOUTS, NAMES, save
from tests.engine.term import POINTS, Term, grade_failing, named_in, needing_python
from tests.engine.toy_course import DOT, NORM, TOY
from tests.support import write_files

HOSTILE = "</template></script><img src=x onerror=alert(1)>"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "YPhfDwAChwGA60e6kgAAAABJRU5ErkJggg=="
)
MISTAKES = {NORM: "no_root", DOT: "mean"}
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))
    yield page
    page.close()
    assert not errors


def with_mistakes(path):
    grade = grade_failing(named_in(path))
    parts = (replace(part, mistake=MISTAKES.get(part.name)) for part in grade.parts)
    return replace(grade, parts=tuple(parts), notes=(HOSTILE,))


@pytest.fixture
def out(tmp_path, monkeypatch):
    term = Term(tmp_path, monkeypatch)
    term.judge = needing_python(with_mistakes)
    lay_out, roster = LAYOUTS["Canvas"]
    blank = (TOY.folder / "answers.md").read_text()
    members = lay_out({1: "", 2: DOT, 3: f"{DOT} {NORM}", 4: DOT}) | {
        "学生ö_104_1_answers.md": blank.replace(PLACEHOLDER, f"{HOSTILE} a.png", 1),
        "学生ö_104_2_a.png": PIXEL,
        "five_105_text.html": "",
        "<b>stray.txt": "",
    }
    rubric = "### why-1 (3 points)\n\n- 3: it is a `root`."
    write_files(term.course, {"solutions/hw0_toy/rubric.md": rubric})
    write_files(tmp_path, {"roster.csv": roster})
    term.marks("student,why-1", "004,2")
    export = save(tmp_path, members, as_zip=True)
    term.run("--class", export, "--roster", "roster.csv", status=1)
    return term.out


def column(page, number):
    cells = page.locator(f"tbody tr:not([hidden]) td:nth-child({number})")
    return cells.all_inner_texts()


def test_the_report(out, page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(shutil.copyfile(out / "report.html", tmp_path / "alone.html").as_uri())
    top = page.locator("section").first.inner_text()
    for words in ["Not graded: 1", "=1+1 (005)", "<b>stray.txt", "Student Absent"]:
        assert words in top
    first, second = page.locator("#mistakes li").all_inner_texts()
    assert first.startswith("3") and "this is a mean." in first and NORM in second
    assert "Teach again: Vectors" in first
    assert page.locator(".rate", has_text=DOT).inner_text().endswith("25%")
    assert page.locator(".histogram div").last.inner_text().split() == ["1", "100"]

    scores = [100 - POINTS[DOT] - POINTS[NORM], *[100 - POINTS[DOT]] * 2, 100]
    for order in (scores, scores[::-1]):
        page.click("th:has-text('Score')")
        assert column(page, 3) == [*(f"{score:g}" for score in order), "", ""]
    page.locator("#mistakes button").last.click()
    assert column(page, 2) == ["003"]
    page.fill("#search", "学生 o")
    assert column(page, 1) == [NAMES[4]]
    page.click("tbody tr:not([hidden])")
    opened = page.inner_text("dialog")
    assert f"FAILED  {DOT}" in opened and "why-1 2 / 3" in opened
    assert opened.count(HOSTILE) == 2 and page.locator("img").count() == 0
    page.keyboard.press("Escape")
    assert page.is_hidden("dialog") and len(requests) == 1


def test_one_question_across_the_class(out, page):
    page.goto((out / "report.html").as_uri())
    page.click("#questions a:text('why-1')")
    assert "3: it is a root." in page.inner_text("aside")
    assert "never negative?" in page.inner_text("aside")
    assert page.locator("article").count() == 5
    answer = page.locator("article", has_text=f"{NAMES[4]} (004)")
    assert HOSTILE in answer.text_content() and "2 / 3" in answer.text_content()
    answer.scroll_into_view_if_needed()
    width = "image => image.decode().then(() => image.naturalWidth)"
    assert answer.locator("img").evaluate(width) == 1


def test_a_thousand_students(page, tmp_path, monkeypatch):
    def judge(path):
        number = int(*named_in(path))
        failed = [part for bit, part in enumerate(TOY.parts) if number >> bit & 1]
        notes = f"Only for {number}.\n" + "A line of feedback.\n" * 50
        return replace(grade_failing(failed), notes=(notes,))

    term = Term(tmp_path, monkeypatch)
    term.judge = judge
    names = {n: f"Student {n:03}" for n in range(1000)}
    lines = ["Name,SID", *(f"{name},S{n:04}" for n, name in names.items())]
    write_files(tmp_path, {"roster.csv": "\n".join(lines)})
    export = save(tmp_path, {f"S{n:04}/a.py": str(n) for n in names}, as_zip=True)
    term.run("--class", export, "--roster", "roster.csv")
    file = term.out / "report.html"
    assert file.stat().st_size < 3 * 2**20
    page.goto(file.as_uri())
    assert column(page, 1) == list(names.values())
    page.click("th:has-text('Score')")
    scores = sorted(map(float, term.column("score")))
    assert list(map(float, column(page, 3))) == scores and scores[0] < scores[-1]
    page.click("th >> nth=0")
    page.fill("#search", "s099")
    page.click("tbody tr:not([hidden])")
    page.click("#next")
    assert "Only for 991." in page.inner_text("dialog")


def test_every_score_is_in_one_bin():
    bins = distribution([0, 4.99, 5, 99.99, 100, 112], 100)
    assert [each.students for each in bins] == [2, 1, *[0] * 17, 1, 2]
    assert bins[-1].label == "100+"
