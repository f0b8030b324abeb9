"""A release's metadata in Croissant 1.0, the format of MLCommons."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from picturable.formats.releases.manifest import Manifest
from picturable.formats.releases.tables import NUMBER, PICTURE, TEXT, Column, Table, tables_of

CROISSANT = "croissant.json"
PARQUET = "application/x-parquet"
DATA_TYPES = {TEXT: "sc:Text", NUMBER: "sc:Integer", PICTURE: "sc:ImageObject"}
_TERMS = """
    citeAs column extract field fileProperty fileObject fileSet format includes isLiveDataset
    jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate
    separator source subField transform equivalentProperty
""".split()
CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "sc": "https://schema.org/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    **{term: f"cr:{term}" for term in _TERMS},
}


def metadata(
    manifest: Manifest, digests: Mapping[str, str], licences: Iterable[str], published: date
) -> dict[str, Any]:
    """`digests` has the SHA-256 of each Parquet file, by its path."""
    files = [
        {
            "@type": "cr:FileObject",
            "@id": path,
            "name": path,
            "contentUrl": path,
            "encodingFormat": PARQUET,
            "sha256": digest,
        }
        for path, digest in digests.items()
    ]
    return {
        "@context": CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": manifest.dataset,
        "description": "Pictures with the text around them, and tags for the pictures.",
        "license": sorted(licences) or "not stated",
        "datePublished": published.isoformat(),
        "version": f"{manifest.gold.version if manifest.gold else 0}.0.0",
        "distribution": files,
        "recordSet": [records for table in tables_of(manifest) for records in _record_sets(table)],
    }


def _record_sets(table: Table) -> Iterator[dict[str, Any]]:
    for split, path in table.paths.items():
        name = f"items-{split}" if table.name == "items" else table.name
        fields = [_field(name, path, *named) for named in table.columns.items()]
        yield {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _field(record_set: str, path: str, name: str, column: Column) -> dict[str, Any]:
    source: dict[str, Any] = {"fileObject": {"@id": path}, "extract": {"column": name}}
    if column.kind == PICTURE:
        source["transform"] = {"jsonPath": "bytes"}
    return {
        "@type": "cr:Field",
        "@id": f"{record_set}/{name}",
        "name": name,
        "description": column.meaning,
        "dataType": DATA_TYPES[column.kind],
        "source": source,
        **({"repeated": True} if column.is_list else {}),
    }
