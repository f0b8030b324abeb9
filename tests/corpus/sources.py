"""Writers of the formats that can be imported."""

import csv
import io
import tarfile

import openpyxl
import pyarrow
from pyarrow import parquet
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from corpus.models import Item


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def as_xlsx(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this workbook"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    for cell in (cell for cells in sheet for cell in cells):
        if cell.value == "007":
            cell.value, cell.number_format = 7, "000"
        elif cell.value == "=1+1":
            cell.data_type = "s"
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(rows), file)
    return file.getvalue()


def as_tar(files, mode="w"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return file.getvalue()


def as_warc(responses):
    file = io.BytesIO()
    writer = WARCWriter(file)
    for address, (status, headers, content) in responses.items():
        headers = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        made = writer.create_warc_record(
            address, "response", io.BytesIO(content), http_headers=headers
        )
        writer.write_record(made)
    return file.getvalue()


def items(*fields):
    return list(Item.objects.values_list(*fields))
