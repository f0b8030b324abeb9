from django.db import migrations

from annotation.models.fields import CandidatesField
from common.packing import pack_fields


class Migration(migrations.Migration):
    dependencies = [("annotation", "0012_large_studies")]

    operations = pack_fields("annotation", "offer", "words", "phrases", kind=CandidatesField)
