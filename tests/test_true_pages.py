"""Pages say what is so, in the page's own words."""

import re
from io import BytesIO

import pytest
from django.core.management import CommandError

from annotation.models import Assignment
from annotation.review import verdicts
from corpus.models import Dataset, Import
from tests.helpers import command, finish_jobs, json_command, row, write_source, zipped


def upload(content, name):
    file = BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


class TestLeaderboard:
    def test_tied_systems_share_a_place(self, dataset, tmp_path):
        for name, tag in [("one", "bridge"), ("other", "bridge"), ("worse", "snow")]:
            (tmp_path / "tags.csv").write_text(f"id,tags\nitem-0,{tag}\n")
            command("submit", tmp_path / "tags.csv", "--dataset", "sample", "--name", name)
        table = command("leaderboard", "--dataset", "sample")
        assert re.findall(r"^(\w+) +(\d) ", table, re.MULTILINE) == [
            ("one", "1"),
            ("other", "1"),
            ("worse", "3"),
        ]

    def test_no_system_beats_the_text_ceiling(self, make_dataset):
        make_dataset([row(0, text="It is the bridge that we saw there and then.", title="")])
        command("run", "tf", "--dataset", "sample")
        board = json_command("leaderboard", "--dataset", "sample")
        [ceiling], [tf] = board["references"], board["rows"]
        assert ceiling["scores"]["p@10"] == 100
        assert all(ceiling["scores"][name] >= score for name, score in tf["scores"].items())

    def test_an_upload_for_one_split_is_marked_among_all(self, make_dataset, researcher):
        make_dataset([row(0, split="train"), row(1, split="test")])
        form = {"name": "mine", "file": upload("id,tags\nitem-1,bridge", "mine.csv")}
        page = researcher.post("/datasets/sample/submit/", form, follow=True).text
        assert "mine is on the leaderboard, for the split “test”" in page
        assert "answers only" not in researcher.get("/datasets/sample/leaderboard/").text
        assert (
            "answers only 1 of 2" in researcher.get("/datasets/sample/leaderboard/?split=all").text
        )
        assert "mine answers only 1 of 2" in command(
            "leaderboard", "--dataset=sample", "--split=all"
        )

    def test_an_upload_without_a_gold_is_not_said_to_be_on_it(self, make_dataset, researcher):
        make_dataset([row(0, caption="")])
        form = {"name": "mine", "file": upload("id,tags\nitem-0,bridge", "mine.csv")}
        assert "has no score" in researcher.post("/datasets/sample/submit/", form, follow=True).text

    def test_the_link_after_apply_leads_to_it(self, make_dataset, researcher):
        make_dataset([row(0, split="train"), row(1)], "source")
        make_dataset([row(0, split="train"), row(1), row(2, split="train")], "source")
        make_dataset([row(0)], "target")
        command("run", "lavrenko", "--dataset", "source")
        command("apply", "lavrenko", "--trained-on", "source", "--dataset", "target")
        page = researcher.get("/datasets/target/runs/").text
        link = re.search(r'href="([^"]+)">See the leaderboard', page)[1]
        assert researcher.get(link).status_code == 200


def test_a_hidden_credit_is_called_hidden(make_dataset, researcher):
    make_dataset([row(0, credit="Field Survey"), row(1, text="A zebra.")])
    Dataset.objects.update(hides_test=True)
    page = researcher.illustrate("A harbour.").text
    assert ("Credit hidden" in page, "No credit" in page, "Field Survey" in page) == (
        True,
        False,
        False,
    )


class TestCampaign:
    def test_review_marks_an_answer_outside_the_gold(self, make_campaign, person, admin):
        make_campaign(annotators_per_item=1)
        first = person().tag()["assignment"]
        verdicts.reject([first], "Careless.", None)
        person().tag()
        verdicts.approve([first], None)
        assert admin.get("/campaigns/study/review/?state=any").text.count("not in the gold") == 1

    def test_a_verdict_on_nothing_says_why(self, campaign, person, admin):
        person().tag()
        form = {"action": "reject:ticked", "reason": "Careless.", "shown_at": 0}
        page = admin.post("/campaigns/study/review/", form, follow=True).text
        assert "Nothing was rejected, because no answer was ticked." in page

    def test_the_flag_notice_clears_when_the_picture_is_withdrawn(self, campaign, person, admin):
        annotator = person()
        work = annotator.next().json()
        annotator.api(f"assignments/{work['assignment']}/skip", {"reason": "Blank.", "flag": True})
        assert "1 flag on pictures" in admin.get("/campaigns/study/").text
        admin.post(f"/campaigns/study/items/{Assignment.objects.get().task_id}/", {"withdraw": ""})
        page = admin.get("/campaigns/study/").text
        assert ("flag on pictures" in page, "1 picture is withdrawn" in page) == (False, True)

    def test_a_member_can_be_taken_off(self, make_campaign, person, admin):
        campaign, member = make_campaign(open_to_all=False), person(name="member")
        admin.post("/campaigns/study/people/", {"names": "member"})
        member.tag()
        admin.post(f"/campaigns/study/people/{member.user.annotator.pk}/take-off/")
        assert member.next().status_code == 403
        assert "not a member" in admin.get("/campaigns/study/people/").text
        assert campaign.assignments.counted().count() == 1

    def test_it_does_not_claim_a_deleted_namesakes_gold(self, make_campaign, person, admin):
        make_campaign()
        person().tag()
        command("campaign", "freeze", "study")
        assert "Frozen as" in admin.get("/campaigns/study/").text
        admin.post("/campaigns/study/delete/", {"name": "study"})
        make_campaign()
        person().tag()
        assert "Frozen as" not in admin.get("/campaigns/study/").text


class TestImport:
    def preview(self, admin, content):
        form = {"file": upload(content, "items.csv"), "dataset": "d"}
        return admin.post("/imports/new/", form)["Location"]

    def start(self, admin, address, **mapping):
        fields = {f"map-{name}": column for name, column in mapping.items()}
        return admin.post(address, {"dataset": "d", "start": "", **fields})

    def test_it_does_not_start_with_a_needed_field_unset(self, admin):
        address = self.preview(admin, "id,image,text\n1,a.png,A bridge.\n2,b.png,A river.\n")
        page = self.start(admin, address, id="id", image="", text="text").text
        assert page.count("Choose which of your columns is the image.") == 1
        assert not Import.objects.exists()

    def test_the_preview_finds_a_wrong_encoding_far_down(self, admin):
        rows = "".join(f"{number},a.png,A bridge.\n" for number in range(2000))
        address = self.preview(admin, f"id,image,text\n{rows}x,a.png,A café.\n".encode("cp1252"))
        assert "(Field: “Encoding”)" in admin.get(address).text
        assert self.start(admin, address).status_code == 200
        assert "A bridge." in admin.get(f"{address}&encoding=cp1252").text

    def test_a_report_gives_the_sheets_row_and_the_id(self, db, tmp_path):
        write_source(tmp_path / "source", [row(0)])
        sheet = 'sep=,\nid,image,text\na,source/images/0.png,"One\ntwo\nthree"\n\nb,gone.png,Text\n'
        (tmp_path / "sheet.csv").write_text(sheet)
        [rejected] = json_command("import", tmp_path / "sheet.csv", "--dataset", "d")["rejected"]
        assert rejected["where"] == "sheet.csv, row 4, id “b”"

    def test_a_fault_of_many_rows_is_named_once(self, admin, tmp_path):
        write_source(
            tmp_path, [{"id": str(n), "image": "a.png", "body": "Text"} for n in range(30)]
        )
        admin.post("/api/v1/datasets/d/imports", {"file": zipped(tmp_path)})
        finish_jobs()
        page = admin.get(Import.objects.get().get_absolute_url()).text
        assert (page.count("There is no “text” field"), "--map" in page) == (1, False)
        assert "and 20 more" in page


@pytest.mark.parametrize(
    ("setting", "message"),
    [("k=many", "k must be a whole number."), ("k=0", "k must be at least 1.")],
)
def test_a_bad_parameter_is_explained_in_plain_words(dataset, setting, message):
    with pytest.raises(CommandError, match=f"{message}$"):
        command("run", "tf", "--dataset", "sample", "--set", setting)
