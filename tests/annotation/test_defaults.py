"""The default gold and the chosen judgments change only when someone means them to."""

import pytest
from django.core.management import CommandError

from corpus.golds.judgments import find_judgment_sets
from corpus.golds.versions import find_gold, make_gold, usable_golds
from corpus.models import Dataset, Gold, JudgedItem, JudgmentSet
from picturable.text.profiles import Profile
from tests.annotation.migrating import migrate_rows
from tests.helpers import command, finish_jobs, json_command, row

OTHER_WORDS = ["steam", "engine", "bridge", "river", "station"]


def default():
    return str(Dataset.objects.get().default_gold)


def chosen():
    return [str(judgments) for judgments in find_judgment_sets(Dataset.objects.get(), None)]


def freeze(name, *options):
    return command("campaign", "freeze", name, *options)


def withdraw(admin, name, who):
    response = admin.post(f"/campaigns/{name}/people/{who.user.annotator.pk}/withdraw/")
    finish_jobs()
    return response


def voter_counts(reference):
    entries = find_gold(Dataset.objects.get(), reference).entries.order_by("item")
    return [len(entry.votes) for entry in entries]


def assisted_gold(dataset):
    votes = {dataset.items.first().pk: [["train"]]}
    return make_gold(dataset, "assisted", votes, Gold.Origin.ASSISTED, Profile.NOUNS_AND_PHRASES)


class TestDefaultGold:
    def test_the_first_campaign_takes_it_and_a_pilot_beside_it_does_not(
        self, make_campaign, person
    ):
        for name in ("study", "pilot"):
            make_campaign(name)
            person().tag(campaign=name)
        assert "It is the default gold of sample." in freeze("study")
        assert "The default gold of sample stays study@1." in freeze("pilot")
        person().tag()
        freeze("study")
        assert default() == "study@2"
        freeze("pilot", "--default")
        golds = usable_golds(Dataset.objects.get())
        assert list(map(str, golds)) == ["pilot@1", "study@2", "study@1", "captions@1"]

    @pytest.mark.parametrize("choice", ["captions", "study@1"])
    def test_a_choice_outlasts_freezing(self, campaign, person, choice):
        for _ in range(2):
            person().tag()
            freeze("study")
        command("dataset", "default-gold", "sample", choice)
        person().tag()
        freeze("study")
        assert default().startswith(choice)

    def test_the_page_and_the_api_can_decline_it(self, campaign, person, admin):
        person().tag()
        assert admin.get("/campaigns/study/").context["becomes_default"]
        admin.post("/campaigns/study/freeze/", {"default": "no"})
        finish_jobs()
        assert default() == "captions@1"
        admin.api("campaigns/study/freeze?default=true")
        assert default() == "study@1"

    def test_an_import_moves_it_only_to_its_own_next_version(self, dataset, make_dataset):
        make_dataset([row(number) for number in range(4)])
        assert default() == "captions@2"
        command("dataset", "undo-import", "sample")
        assert default() == "captions@1"
        make_dataset([row(number) for number in range(5)])
        assert default() == "captions@3"
        command("dataset", "default-gold", "sample", "captions@1")
        make_dataset([row(number) for number in range(6)])
        assert default() == "captions@1"

    def test_assisted_becomes_it_only_by_choice(self, make_dataset, admin):
        gold = assisted_gold(make_dataset([row(0, caption="")]))
        with pytest.raises(CommandError, match="Name one of these: assisted@1"):
            command("export", "gold", "--dataset", "sample")
        admin.post(f"/golds/{gold.pk}/default/")
        assert admin.get("/api/v1/datasets").json()[0]["default_gold"] == "assisted@1"

    def test_removing_spares_the_default_and_never_reuses_a_number(self, campaign, person, admin):
        person().tag()
        freeze("study")
        refused = admin.post(f"/golds/{Gold.objects.first().pk}/remove/")
        assert (refused.status_code, "Choose another first" in refused.text) == (409, True)
        command("dataset", "default-gold", "sample", "captions")
        assert command("dataset", "remove-gold", "sample", "study") == "Removed study@1.\n"
        assert "as study@2" in freeze("study", "--no-default")
        command("run", "lead", "--dataset", "sample", "--gold", "study")
        with pytest.raises(CommandError, match="were made with study@2"):
            command("dataset", "remove-gold", "sample", "study@2")

    def test_the_upgrade_takes_the_newest_gold_of_a_campaign(self, campaign, person, make_dataset):
        person().tag()
        freeze("study", "--no-default")
        assisted_gold(make_dataset([row(number) for number in range(4)]))
        migrate_rows("corpus", "0020_earlier_defaults")
        assert default() == "study@1"


class TestWithdrawalFromAGold:
    @pytest.fixture
    def leaving(self, campaign, person):
        person().tag()
        (leaving := person()).tag(OTHER_WORDS)
        leaving.tag()
        freeze("study")
        person().tag()
        return leaving

    def test_the_next_version_has_only_what_was_frozen(self, leaving, admin):
        retired = Gold.objects.first()
        withdraw(admin, "study", leaving)
        with pytest.raises(CommandError, match="study@1 holds answers of someone"):
            command("run", "lead", "--dataset", "sample", "--gold", "study@1")
        finish_jobs()
        assert (default(), voter_counts(None)) == ("study@2", [1])
        assert "Use study@2." in admin.post(f"/golds/{retired.pk}/default/").text
        assert "engine" not in admin.get(retired.get_absolute_url()).text
        assert retired not in usable_golds(retired.dataset)

    def test_an_older_default_and_the_newest_both_get_one(self, leaving, admin):
        freeze("study", "--no-default")
        withdraw(admin, "study", leaving)
        assert (default(), voter_counts(None), voter_counts("study")) == ("study@3", [1], [2])

    def test_with_nobody_left_there_is_no_default(self, campaign, person, admin):
        (only := person()).tag()
        freeze("study")
        withdraw(admin, "study", only)
        assert (default(), Gold.objects.filter(name="study").count()) == ("None", 1)

    @pytest.mark.parametrize(
        ("has_campaign", "expected"), [(True, "study@2"), (False, "captions@1")]
    )
    def test_the_upgrade_replaces_it(self, leaving, admin, monkeypatch, has_campaign, expected):
        monkeypatch.setattr("annotation.campaigns.jobs.start_replacing", lambda campaign: None)
        withdraw(admin, "study", leaving)
        if not has_campaign:
            admin.post("/campaigns/study/delete/", {"name": "study"})
        migrate_rows("annotation", "0017_earlier_withdrawals")
        assert default() == expected
        assert voter_counts(None) == ([1] if has_campaign else [1, 1, 1])


class TestJudgments:
    @pytest.fixture
    def judge(self, dataset, person):
        command("run", "title", "--dataset", dataset)
        for name in ("judged", "pilot"):
            command("campaign", "create", name, "--dataset", dataset, "--judge", "title")

        def mark_all(name, mark):
            work = (who := person()).next(name).json()
            tags = [{"text": tag, "mark": mark} for tag in work["pool"]]
            who.api(f"assignments/{work['assignment']}/submit", {"tags": tags})
            return who

        return mark_all

    def precision(self):
        return json_command("leaderboard", "--dataset=sample")["rows"][0]["scores"]["judged_p@10"]

    def test_a_pilot_counts_only_while_it_is_chosen(self, judge, admin):
        judge("judged", "right"), judge("pilot", "wrong")
        freeze("judged")
        assert "do not count" in freeze("pilot")
        assert self.precision() == 100
        pilot = JudgmentSet.objects.last()
        admin.post(f"/judgments/{pilot.pk}/choose/")
        assert self.precision() == 50
        admin.post(f"/judgments/{pilot.pk}/choose/", {"stop": ""})
        assert chosen() == ["judged@1"]
        command("dataset", "choose-judgments", "sample", "pilot")
        listed = json_command("dataset", "golds", "sample")["judgments"]
        assert [(facts["name"], facts["default"]) for facts in listed] == [
            ("pilot@1", True),
            ("judged@1", False),
        ]
        admin.post(f"/judgments/{pilot.pk}/remove/")
        assert (chosen(), JudgmentSet.objects.count()) == ([], 1)

    @pytest.mark.parametrize("upgrade", ["before", "after", "never"])
    def test_a_withdrawal_takes_out_the_judge_alone(self, judge, admin, monkeypatch, upgrade):
        judge("judged", "right")
        leaving = judge("judged", "wrong")
        freeze("judged")
        judge("judged", "wrong")
        if upgrade != "never":
            JudgedItem.objects.update(judges=None)
        if upgrade == "before":
            migrate_rows("annotation", "0017_earlier_withdrawals")
        if upgrade == "after":
            monkeypatch.setattr("annotation.campaigns.jobs.start_replacing", lambda campaign: None)
        withdraw(admin, "judged", leaving)
        if upgrade == "after":
            migrate_rows("annotation", "0017_earlier_withdrawals")
        assert (chosen(), self.precision()) == (["judged@2"], 100)
        with pytest.raises(CommandError, match="Use judged@2"):
            command("leaderboard", "--dataset=sample", "--judged=judged@1")
