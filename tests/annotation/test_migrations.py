import re
from pathlib import Path

from annotation.models.fields import CandidatesField
from corpus.models.fields import TokensField

ROOT = Path(__file__).parents[2]
# Django names fields and validators in migrations, so these must stay what they are.
FIELDS_AND_VALIDATORS = {
    "annotation.models",
    "annotation.models.campaigns",
    "annotation.models.fields",
    "common.packing",
    "corpus.models.fields",
}


def test_migrations_import_no_code_that_may_change():
    files = [*ROOT.glob("annotation/migrations/*.py"), *ROOT.glob("corpus/migrations/*.py")]
    source = "".join(file.read_text("utf-8") for file in files)
    modules = re.findall(r"^\s*(?:from|import) ([\w.]+)", source, re.MULTILINE)
    ours = {module for module in modules if (ROOT / module.partition(".")[0]).is_dir()}
    assert ours == FIELDS_AND_VALIDATORS


def test_the_packed_forms_are_those_that_the_migrations_wrote():
    """A new form needs a new class, because released migrations pack with these."""
    unpack = TokensField.__base__.unpack
    assert unpack(CandidatesField.pack([(2, 5, 0), (6, 7, 1)])) == [[2, 4], [3, 1], [0, 1]]
    packed = TokensField.pack({"starts": [2, 6], "ends": [5, 7], "sentences": [1, 2]})
    assert unpack(packed) == {"gaps": [2, 1], "lengths": [3, 1], "sentences": [1, 1]}
