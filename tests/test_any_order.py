"""An admin's actions in any order, after each of which the installation is sound."""

from io import BytesIO
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from django.core.management import CommandError
from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts import people
from annotation.models import STANDING, Assignment, Campaign, State, Task
from annotation.review import verdicts
from common import storage
from corpus.golds import secrecy
from corpus.models import Dataset, Item, Picture
from corpus.pictures.files import RENDITIONS
from tests.conftest import Person
from tests.helpers import TEXT, body, command, exported, finish_jobs, picture, row, write_source

# Each caption has a word that no text has, so the word shows where the caption leaks.
ANIMALS = ["ocelot", "walrus", "badger", "falcon", "salmon", "donkey"]
NAMES = st.sampled_from(["a", "b"])
NUMBERS = st.sets(st.integers(0, len(ANIMALS) - 1), min_size=1)


def attempt(*arguments):
    """An action may be refused. It must not crash, nor leave anything half done."""
    try:
        command(*arguments)
    except CommandError:
        return False
    return True


class Installation(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.savepoint = transaction.savepoint()
        storage.delete_folder("pictures")
        self.admin = Person(people.add_user("admin", "admin"))
        self.researcher = Person(people.add_user("researcher", "researcher"))
        self.newcomers = (Person(people.add_user(f"a{number}", "annotator")) for number in count())

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @initialize()
    def import_a_dataset(self):
        self.import_items("a", set(range(5)))

    @rule(name=NAMES, numbers=NUMBERS)
    def import_items(self, name, numbers):
        rows = [
            row(n, caption=f"The {animal} and the {animal}.") for n, animal in enumerate(ANIMALS)
        ]
        with TemporaryDirectory() as folder:
            listing = write_source(Path(folder), rows)
            lines = listing.read_text().splitlines()
            listing.write_text("\n".join(lines[number] for number in sorted(numbers)))
            command("import", listing, "--dataset", name)

    @rule(name=NAMES, action=st.sampled_from(["exclude", "restore"]), numbers=NUMBERS)
    def exclude_or_restore(self, name, action, numbers):
        known = Item.objects.filter(
            dataset__name=name, external_id__in=[f"item-{n}" for n in numbers]
        )
        if known:
            command("dataset", action, name, *(item.external_id for item in known))

    @rule(name=NAMES, seed=st.integers(0, 3))
    def split(self, name, seed):
        if attempt("dataset", "split", name, "--shares", 2, 1, 2, "--seed", seed):
            assert not Item.objects.filter(dataset__name=name, split="").exists()

    @rule(name=NAMES, hides=st.booleans())
    def hide(self, name, hides):
        rules = {"daily_submissions": 5} | ({"hides_test": "on"} if hides else {})
        self.admin.post(f"/datasets/{name}/leaderboard/rules/", rules)

    @rule(name=NAMES, system=st.sampled_from(["tf", "lavrenko", "illustrate-overlap"]))
    def run(self, name, system):
        attempt("run", system, "--dataset", name, "--gold", "captions")

    @rule(name=NAMES)
    def annotate(self, name):
        attempt("campaign", "create", f"on-{name}", "--dataset", name, "--annotators-per-item", 1)
        annotator = next(self.newcomers)
        if annotator.next(f"on-{name}").status_code == 200:
            annotator.tag(campaign=f"on-{name}")

    @precondition(lambda self: Assignment.objects.exists())
    @rule(place=st.integers(0, 9), approves=st.booleans())
    def review(self, place, approves):
        ids = list(Assignment.objects.order_by("pk").values_list("pk", flat=True))
        chosen = [ids[place % len(ids)]]
        verdicts.approve(chosen, None) if approves else verdicts.reject(chosen, "Careless.", None)

    @precondition(lambda self: Campaign.objects.exists())
    @rule(name=NAMES)
    def freeze(self, name):
        if attempt("campaign", "freeze", f"on-{name}"):
            answers = exported("annotations", "--dataset", name)
            assert len(exported("gold", "--dataset", name, "--gold", f"on-{name}")) == len(answers)

    @rule(name=NAMES, what=st.sampled_from(["campaign", "dataset", "import"]))
    def delete(self, name, what):
        if what == "campaign":
            self.admin.post(f"/campaigns/on-{name}/delete/", {"name": f"on-{name}"})
        elif what == "dataset":
            self.admin.post(f"/datasets/{name}/delete/")
        else:
            attempt("dataset", "undo-import", name)
        finish_jobs()

    @invariant()
    def every_picture_opens_and_no_other_is_kept(self):
        used = Picture.objects.exclude(items=None).distinct()
        assert set(storage.names_under("pictures")) == {
            picture.file_name(rendition) for picture in used for rendition in RENDITIONS
        }
        for stored in Picture.objects.all():
            assert self.researcher.get(stored.thumbnail_url).status_code == 200

    @invariant()
    def counts_agree(self):
        for task in Task.objects.select_related("item"):
            seated = task.assignments.filter(state__in=(State.OPEN, *STANDING), is_extra=False)
            assert task.taken == seated.count()
            assert task.is_withdrawn == task.item.is_excluded
        for dataset in Dataset.objects.exclude(items=None).distinct():
            ids = sorted(item.external_id for item in dataset.items.all())
            gold = exported("gold", "--dataset", dataset, "--gold", "captions")
            assert sorted(entry["id"] for entry in gold) == ids
            assert sum(batch.added for batch in dataset.imports.all()) == dataset.all_items.count()

    @invariant()
    def pages_open_and_show_nothing_hidden(self):
        for dataset in Dataset.objects.all():
            pages = [f"/datasets/{dataset}/{tab}" for tab in ("", "leaderboard/")]
            pages += [f"/golds/{gold.pk}/tags.csv" for gold in dataset.golds.all()[:2]]
            responses = [*map(self.researcher.get, pages)]
            assert {response.status_code for response in responses} == {200}
            request = {"text": TEXT, "system": "lavrenko", "dataset": dataset.name}
            responses.append(
                self.researcher.post("/api/v1/tag", request | {"image": BytesIO(picture())})
            )
            shown = "".join(map(body, responses))
            for item in secrecy.hidden_items(dataset):
                animal = item.caption.split()[1]
                assert animal not in shown
                found = self.researcher.post(
                    f"/datasets/{dataset}/illustrate/", {"text": f"A {animal}."}
                )
                assert 'id="found"' not in found.text


@pytest.mark.django_db
def test_actions_in_any_order_leave_a_sound_installation():
    limits = settings(
        max_examples=8, stateful_step_count=16, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(Installation, settings=limits)
