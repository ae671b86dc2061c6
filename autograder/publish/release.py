"""Write the repository that a student starts from."""

import re
from pathlib import Path

from autograder.course.homework import Homework, relative_imports
from autograder.course.solution_blocks import without_markers
from autograder.publish.folders import (
    Files,
    coursekit_files,
    read_folder,
    under,
    write_folder,
)
from autograder.publish.generated import generated_files
from autograder.publish.handout import for_release
from autograder.publish.leaks import refuse_leaks
from autograder.publish.notebook import notebook
from autograder.publish.packages import (
    course_packages,
    import_rules,
    pinned,
    pinned_extras,
)
from autograder.publish.rendering import render, render_requirements
from coursekit.experiments import describe_experiments
from coursekit.imports import RULES
from coursekit.parts import hints_file
from coursekit.update.record import RECORD, Record

_PINS_HEADING = "The versions that your work is graded with."
_TOP_FILES = {
    "README.md": "README.md",
    "pyproject.toml": "pyproject.toml",
    ".gitignore": "gitignore",
    ".github/workflows/tests.yml": "workflow.yml",
}


def write_release(homework: Homework, out: Path, solved: bool = False) -> None:
    """Write every file, or none if the release would give anything away."""
    homework.check_in_use()
    files = _release_files(homework, solved)
    refuse_leaks(files, homework)
    files[RECORD] = Record.of(files).to_bytes()  # It repeats only what was checked.
    if solved:
        for topic, reference in homework.references.items():
            files[f"{homework.name}/{topic}.py"] = without_markers(reference).encode()
    write_folder(files, out)


def _release_files(homework: Homework, solved: bool) -> Files:
    # Skeletons come straight from the references, whatever is in the folder.
    own = read_folder(homework.folder)
    own |= {name: text.encode() for name, text in generated_files(homework).items()}
    for name in own:
        if name.endswith(".md"):
            own[name] = for_release(own[name].decode(), homework).encode()
    for name in _needing_an_off_topic(own, homework):
        del own[name]
    packages = course_packages(homework)
    pins = pinned(packages, homework.layout) + pinned_extras(homework)
    packages += homework.settings.extra_packages
    values = {"solved": solved, "packages": packages}
    experiments = [
        name
        for name in describe_experiments(homework.folder)
        if f"experiments/{name}.py" in own
    ]
    return {
        f"{homework.name}.ipynb": notebook(homework, experiments).encode(),
        "requirements.txt": render_requirements(pins, _PINS_HEADING).encode(),
        **under(homework.name, own),
        **coursekit_files(),
        f"coursekit/{RULES.name}": import_rules(homework).encode(),
        **{
            name: render(template, homework, **values).encode()
            for name, template in _TOP_FILES.items()
        },
    }


def _needing_an_off_topic(files: Files, homework: Homework) -> set[str]:
    """Name the off topics' files, and the experiments that cannot do without them."""
    off = homework.all_topics.keys() - homework.topics.keys()
    dropped = {
        name
        for topic in off
        for name in (f"{topic}.py", f"tests/test_{topic}.py", hints_file(topic))
    }
    needs = {
        name: {
            f"{'experiments/' * (level == 1)}{module}.py"
            for level, module in relative_imports(data)
        }
        for name, data in files.items()
        if re.fullmatch(r"experiments/\w+\.py", name)
    }
    while more := {name for name in needs.keys() - dropped if needs[name] & dropped}:
        dropped |= more
    return dropped & files.keys()
