"""Deleting the pictures that no item uses.

A step of an import holds pictures that have no item yet. A clean-up therefore does nothing while
such a step runs, and a step that starts during a clean-up waits for it.
"""

from common import locks
from corpus.models import ADDING_STAGE, FETCHING_STAGE, Picture
from corpus.pictures.files import delete_files
from jobs.models import Job
from picturable.batches import batched

LOCK = "picture clean-up"
PICTURES_PER_BATCH = 500


def delete_unused_pictures() -> None:
    """Call this with `locks.stored_files` held. Every import ends with a clean-up."""
    with locks.exclusive(LOCK):
        if Job.objects.in_a_step().filter(stage__in=(ADDING_STAGE, FETCHING_STAGE)).exists():
            return
        for pictures in batched(Picture.objects.filter(items=None), PICTURES_PER_BATCH):
            # The rows go last, so that the next clean-up finishes an interrupted one.
            for picture in pictures:
                delete_files(picture)
            Picture.objects.filter(pk__in=[picture.pk for picture in pictures]).delete()


def wait_for_cleanup() -> None:
    with locks.exclusive(LOCK):
        pass
