"""A file for each LMS: its download, roster, times and upload. No other names one."""

from pkgutil import resolve_name

from autograder.platforms.base import Platform
from autograder.platforms.folders import Folders

# Each one's file and class. A download is tried in this order, the strictest first.
_REGISTRY = (
    "gradescope:Gradescope",
    "blackboard:Blackboard",
    "moodle:Moodle",
    "brightspace:Brightspace",
    "canvas:Canvas",
    "classroom:Classroom",
)

FOLDERS = Folders()
SERVICES: tuple[Platform, ...] = tuple(
    resolve_name(f"{__name__}.{each}")() for each in _REGISTRY
)
PLATFORMS = {each.name: each for each in (*SERVICES, FOLDERS)}
# The kinds of id that mean another student in another assignment.
PASSING_IDS = frozenset(each.id_kind for each in SERVICES if each.renumbers_students)
