"""Fill in the templates of a release."""

from jinja2 import Environment, PackageLoader, StrictUndefined
from packaging.requirements import Requirement

from autograder.course import pythons
from autograder.course.homework import Homework
from autograder.course.packages import FOR_SOME_EXPERIMENTS, IN_EVERY_RELEASE

_TEMPLATES = Environment(
    loader=PackageLoader("autograder.publish"),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
    trim_blocks=True,
)
_TEMPLATES.globals["pythons"] = pythons


def render(template: str, homework: Homework, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.jinja").render(
        homework=homework,
        has_experiments=(homework.folder / "experiments").is_dir(),
        package_names=_package_names(homework),
        **values,
    )


def render_requirements(pins: list[str], heading: str) -> str:
    template = _TEMPLATES.get_template("requirements.txt.jinja")
    return template.render(pins=pins, heading=heading)


def _package_names(homework: Homework) -> list[str]:
    """Name the packages that students may import, without what those install."""
    settings = homework.settings
    extras = (Requirement(each).name for each in settings.extra_packages)
    names = dict.fromkeys([*IN_EVERY_RELEASE, *FOR_SOME_EXPERIMENTS, *extras])
    return [name for name in names if name not in settings.blocked_packages]
