import pytest

from picturable.measures import checks
from picturable.measures.screening import Response, Screening, Sign
from picturable.text.keys import Key

KNOWN = ["bridge", "river", "train"]
FILLERS = [f"word{number}" for number in range(30)]


@pytest.mark.parametrize(
    ("tags", "passes"),
    [
        (["Trains", *FILLERS[:3], "river", *FILLERS[3:8]], True),
        (["train", *FILLERS[:4], "river", "bridge"], False),
        ([*KNOWN, *FILLERS], False),
    ],
)
def test_more_tags_do_not_help_to_pass_a_check(tags, passes):
    assert checks.tags_pass(tags, KNOWN, Key()) == passes


def test_a_judge_does_not_pass_by_marking_everything_right():
    assert checks.marks_pass([*KNOWN, "snow"], ["stone", "winter"], KNOWN, Key())
    assert not checks.marks_pass([*KNOWN, "snow", "stone", "winter"], [], KNOWN, Key())


def test_people_who_all_agree_on_easy_pictures_are_no_ring():
    screening = Screening()
    for _ in range(10):
        screening.add(
            "A bridge, a river, a train.", Key(), [Response(n, KNOWN) for n in range(5)], {}
        )
    assert [finding.reasons for finding in screening.findings().values()] == [{}] * 5


def test_a_judge_who_marks_without_looking_is_no_better_than_chance():
    screening = Screening(is_judging=True)
    for item in range(8):
        tags = FILLERS[item : item + 10]
        # Each careful judge differs from the truth, which is the first five, in one tag.
        careful = [
            Response(n, [*tags[:5], tags[5 + n]], [*tags[5 : 5 + n], *tags[6 + n :]])
            for n in range(3)
        ]
        careless = [Response(3, tags, []), Response(4, tags[::2], tags[1::2])]
        screening.add("", Key(), careful + careless, {})
    signs = [list(finding.reasons) for finding in screening.findings().values()]
    assert signs == [[], [], [], [Sign.CHANCE], [Sign.CHANCE]]


def test_two_colleagues_who_mostly_agree_are_no_ring():
    screening = Screening()
    for item in range(25):
        responses = [Response(n, FILLERS[item + n : item + n + 5]) for n in range(2)]
        screening.add("", Key(), responses, {})
    assert [finding.reasons for finding in screening.findings().values()] == [{}] * 2
