"""The full-text index over the pictures' tags. The next round of suggestions fills it."""

from typing import Any

from django.db import migrations

_ADD = "INSERT INTO tagging_tagwords_index (rowid, words) VALUES (new.item_id, new.words)"
_REMOVE = (
    "INSERT INTO tagging_tagwords_index (tagging_tagwords_index, rowid, words) "
    "VALUES ('delete', old.item_id, old.words)"
)
STATEMENTS = {
    "sqlite": [
        # A restore drops the models' tables before it migrates, and leaves this one behind.
        "DROP TABLE IF EXISTS tagging_tagwords_index",
        "CREATE VIRTUAL TABLE tagging_tagwords_index USING fts5(words, content=tagging_tagwords, "
        "content_rowid=item_id, tokenize=ascii, detail=none)",
        f"CREATE TRIGGER tag_words_added AFTER INSERT ON tagging_tagwords BEGIN {_ADD}; END",
        f"CREATE TRIGGER tag_words_removed AFTER DELETE ON tagging_tagwords BEGIN {_REMOVE}; END",
    ],
    "postgresql": [
        "CREATE INDEX tagging_tagwords_index ON tagging_tagwords "
        "USING gin (array_to_tsvector(string_to_array(words, ' ')))"
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("tagging", "0018_search_and_redo")]
    operations = [migrations.RunPython(create_index)]
