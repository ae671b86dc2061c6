"""The benchmark compares like with like."""

import importlib
import pickle

from autograder.course.homework import load_homework
from autograder.grading.one_off import ask_once
from benchmarks.cohort import write_class
from benchmarks.peers import ours
from benchmarks.peers.gradescope_utils import GradescopeUtils
from benchmarks.peers.recording import pickled_checks


def test_gradescope_utils_reaches_our_verdicts(tmp_path):
    homework = load_homework("hw1")
    students = write_class(homework, tmp_path / "class", size=2)
    [(_, pickled)] = ask_once(homework, {"checks": pickled_checks}, confined=True)
    peer = GradescopeUtils(pickle.loads(pickled), pickled, tmp_path / "peer")
    out = ours.grade(homework, students, tmp_path)
    verdicts = ours.verdicts(homework, students, out)
    assert [peer.grade(student) for student in students] == verdicts
    assert all(True in each and False in each for each in verdicts)


def test_no_two_students_share_a_file(tmp_path):
    students = write_class(load_homework("hw3"), tmp_path, size=30)
    texts = [file.read_bytes() for student in students for file in student.iterdir()]
    assert len(set(texts)) == len(texts) > len(students)


def test_every_student_can_be_imported_as_the_peers_do_it(tmp_path, monkeypatch):
    homework = load_homework("hw1")
    monkeypatch.syspath_prepend(tmp_path)
    for student in write_class(homework, tmp_path / "cohort", size=30):
        for name, topic in homework.topics.items():
            module = importlib.import_module(f"cohort.{student.name}.{name}")
            assert all(hasattr(module, part.split(".")[1]) for part in topic.parts)
