"""Each database's own full-text index over the items' words."""

from typing import Any

from django.db import migrations

_ADD = "INSERT INTO corpus_itemwords_index (rowid, words) VALUES (new.item_id, new.words)"
_REMOVE = (
    "INSERT INTO corpus_itemwords_index (corpus_itemwords_index, rowid, words) "
    "VALUES ('delete', old.item_id, old.words)"
)
STATEMENTS = {
    "sqlite": [
        # A restore drops the models' tables before it migrates, and leaves this one behind.
        "DROP TABLE IF EXISTS corpus_itemwords_index",
        "CREATE VIRTUAL TABLE corpus_itemwords_index USING fts5(words, content=corpus_itemwords, "
        "content_rowid=item_id, tokenize=ascii, detail=none)",
        f"CREATE TRIGGER corpus_words_added AFTER INSERT ON corpus_itemwords BEGIN {_ADD}; END",
        f"CREATE TRIGGER corpus_words_removed AFTER DELETE ON corpus_itemwords BEGIN {_REMOVE}; END",
    ],
    "postgresql": [
        "CREATE INDEX corpus_itemwords_index ON corpus_itemwords "
        "USING gin (array_to_tsvector(string_to_array(words, ' ')))"
    ],
}


def create_index(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0009_languages_and_search")]
    operations = [migrations.RunPython(create_index)]
