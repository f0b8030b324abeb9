import pytest

from tests.corpus.sources import as_tar
from tests.helpers import json_command, zipped


@pytest.fixture
def take(tmp_path):
    """Writes the files, packs them if asked, and imports them."""

    def take(files, *options, packed=None, dataset="d"):
        source = tmp_path / dataset
        for name, content in files.items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(content.encode() if isinstance(content, str) else content)
        if packed:
            source = tmp_path / f"{dataset}.{packed}"
            inside = {f"./top/{name}": content for name, content in files.items()}
            inside["__MACOSX/top/._items.csv"] = "\0"
            content = as_tar(inside, "w:gz")
            source.write_bytes(
                zipped(tmp_path / dataset, "top/").read() if packed == "zip" else content
            )
        return json_command("import", source, "--dataset", dataset, *options)

    return take
