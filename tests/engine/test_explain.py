"""What staff are told about one part of one submission."""

import pytest

from autograder.errors import AutograderError
from autograder.grading.one_off import explain
from tests.engine.toy_course import NORM, NORMALIZE, TOY, bodies
from tests.support import write_files


def test_it_shows_inputs_outputs_traceback_and_second_chance(tmp_path):
    files = bodies(
        {NORM: "print('\\x1b[2J')\nreturn 1 / 0", NORMALIZE: "return x / norm(x) + 1"}
    )
    text = explain(TOY, write_files(tmp_path, files), "normalize", confined=True)
    alone, second_chance = text.split(f"== Second chance, with the reference's {NORM}")
    warning, headline, *_ = text.split("\n\n")
    assert warning.startswith("For staff only")
    assert headline.startswith(f"FAILED  {NORMALIZE}   0 / ")
    assert "ZeroDivisionError" in alone and "return 1 / 0" in alone
    assert "printed: \\x1b[2J" in alone
    for label in ("Input x", "The student's output", "The reference's output"):
        assert f"{label}: tensor([" in second_chance


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(AutograderError, match=f'Did you mean "{NORM}"'):
        explain(TOY, tmp_path, "vectors.nrom", confined=True)
    with pytest.raises(AutograderError, match="no folder or zip"):
        explain(TOY, tmp_path / "absent", NORM, confined=True)
