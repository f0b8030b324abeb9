"""Measures the time, memory and disk to build concepts from a quarter of a source and from all.

python -m benchmarks.concepts_build ARTICLES.jsonl.xz
"""

import json
import lzma
import sys
from pathlib import Path

from benchmarks.import_speed import measure
from benchmarks.installation import installation


def main(source: Path) -> None:
    with lzma.open(source) as file:
        articles = file.readlines()
    for part in (articles[::4], articles):
        with installation() as site:
            site.run("knowledge", "list")
            megabytes = (site.folder / "articles.jsonl").write_bytes(b"".join(part)) // 10**6
            figures = measure(site.start("knowledge", "add", "concepts", "articles.jsonl"))
            index = sum(path.stat().st_size for path in site.folder.rglob("*.npy")) // 10**6
        sizes = {"articles": len(part), "text_megabytes": megabytes, "index_megabytes": index}
        print(json.dumps(sizes | figures), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
