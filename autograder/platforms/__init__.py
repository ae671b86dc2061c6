"""A file for each LMS: its download, roster, times and upload. No other names one."""

from autograder.platforms.base import Platform
from autograder.platforms.brightspace import Brightspace
from autograder.platforms.canvas import Canvas
from autograder.platforms.folders import Folders
from autograder.platforms.gradescope import Gradescope
from autograder.platforms.moodle import Moodle

FOLDERS = Folders()
# In the order in which a download is tried. Canvas's pattern is the loosest.
SERVICES: tuple[Platform, ...] = Gradescope(), Moodle(), Brightspace(), Canvas()
PLATFORMS = {each.name: each for each in (*SERVICES, FOLDERS)}
# The kinds of id that mean another student in another assignment.
PASSING_IDS = frozenset(each.id_kind for each in SERVICES if each.renumbers_students)
