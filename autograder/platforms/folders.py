"""No platform: a folder or a zip for each student, named as staff chose."""

from pathlib import PurePosixPath

from autograder.platforms.base import HandIn, Platform
from autograder.platforms.people import Person
from autograder.work.copying import Upload
from autograder.work.names import DOCUMENTS
from autograder.work.tree import Item, is_bundle


class Folders(Platform):
    name = "folders"

    def read(
        self, items: list[Item], documents: bool = False
    ) -> tuple[list[HandIn], list[Item]]:
        """With `documents`, a lone PDF or the like is a hand-in too."""

        def is_work(item: Item) -> bool:
            suffix = PurePosixPath(item.name).suffix.lower()
            return is_bundle(item) or (documents and suffix in DOCUMENTS)

        hand_ins = [_hand_in(item) for item in items if is_work(item)]
        return hand_ins, [item for item in items if not is_work(item)]


def _hand_in(item: Item) -> HandIn:
    name = item.name if item.is_folder else item.name.rpartition(".")[0]
    upload = Upload("" if item.is_folder else item.name, item)
    return HandIn(name, name, (Person(name),), [upload])
