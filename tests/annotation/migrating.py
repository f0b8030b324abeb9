from importlib import import_module

from django.apps import apps


def migrate_rows(app, name):
    """Runs a data migration again, on rows that a test has made to look like earlier ones."""
    for operation in import_module(f"{app}.migrations.{name}").Migration.operations:
        operation.code(apps, None)
