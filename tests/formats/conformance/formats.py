"""Each format, with programs other than Wharf that read and write it."""

import bz2
import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from xml.etree import ElementTree

import duckdb
import fastavro
import openpyxl
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import zstandard


@dataclass(frozen=True)
class Format:
    """Rows are dictionaries of integers, texts and None."""

    extension: str
    encode: Callable[[list[dict]], bytes]
    #: Each gives the rows of a file. Empty for a format that Wharf only reads.
    readers: tuple[Callable, ...] = ()
    #: Whether its files state their types, and whether they show where they end.
    is_typed: bool = False
    shows_its_end: bool = True
    has_names: bool = True
    write_options: list[str] = field(default_factory=list)
    read_options: list[str] = field(default_factory=list)


def through_buffer(write):
    def encode(rows):
        buffer = io.BytesIO()
        write(rows, buffer)
        return buffer.getvalue()

    return encode


def arrow_writer(write):
    return through_buffer(lambda rows, out: write(pa.Table.from_pylist(rows), out))


def arrow_reader(read):
    return lambda path: read(path).to_pylist()


def duckdb_reader(function):
    def read(path):
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            return database.sql(f"FROM {function}".format(path)).to_arrow_table().to_pylist()

    return read


def delimited(delimiter):
    def encode(rows):
        text = io.StringIO()
        writer = csv.DictWriter(text, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue().encode()

    return encode


def encode_hive(rows):
    def cell(value):
        return "\\N" if value is None else str(value)

    return "".join("\x01".join(map(cell, row.values())) + "\n" for row in rows).encode()


def encode_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def encode_pairs(rows):
    def line(row):
        pairs = ((key, value) for key, value in row.items() if value is not None)
        return " ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in pairs)

    return "".join(line(row) + "\n" for row in rows).encode()


def encode_xml(rows):
    root = ElementTree.Element("rows")
    for row in rows:
        element = ElementTree.SubElement(root, "row")
        for key, value in row.items():
            if value is not None:
                ElementTree.SubElement(element, key).text = str(value)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def write_ipc(table, out):
    with pa.ipc.new_file(out, table.schema) as writer:
        writer.write_table(table)


def write_avro(rows, out):
    fields = [
        {"name": key, "type": ["null", "long" if isinstance(value, int) else "string"]}
        for key, value in rows[0].items()
    ]
    fastavro.writer(out, {"type": "record", "name": "row", "fields": fields}, rows, "deflate")


def read_avro(path):
    with path.open("rb") as file:
        return list(fastavro.reader(file))


def write_xlsx(rows, out):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for values in [rows[0].keys(), *(row.values() for row in rows)]:
        sheet.append(list(values))
    book.save(out)


def read_xlsx(path):
    names, *rows = openpyxl.load_workbook(path).active.iter_rows(values_only=True)
    return [dict(zip(names, row, strict=True)) for row in rows]


def write_zip(rows, out):
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("rows.csv", delimited(",")(rows))


def unzip(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    (name,) = archive.namelist()
    return archive.read(name)


def unzstd(data):
    return zstandard.ZstdDecompressor().stream_reader(data, read_across_frames=True).read()


def unpacked(decompress, read):
    def read_inside(path):
        inside = path.with_name("inside" + path.suffixes[0])
        inside.write_bytes(decompress(path.read_bytes()))
        return read(inside)

    return read_inside


def read_lines(path):
    return [json.loads(line, parse_float=Decimal) for line in path.read_bytes().splitlines()]


read_csv = duckdb_reader("read_csv('{}', quote = '\"', escape = '\"', allow_quoted_nulls = false)")
read_hive = duckdb_reader(
    "read_csv('{}', delim = '\x01', quote = '', nullstr = '\\N', "
    "columns = {{'id': 'bigint', 'v': 'text'}}, auto_detect = false)"
)

FORMATS = {
    "csv": Format(".csv", delimited(","), (read_csv,), shows_its_end=False),
    "tsv": Format(".tsv", delimited("\t"), (read_csv,), shows_its_end=False),
    "hive": Format(
        ".hive",
        encode_hive,
        (read_hive,),
        shows_its_end=False,
        has_names=False,
        write_options=["--to-escape", "\\"],
        read_options=["--escape", "\\"],
    ),
    "json": Format(
        ".json",
        lambda rows: json.dumps(rows, indent=1).encode(),
        (lambda path: json.loads(path.read_bytes()), duckdb_reader("read_json('{}')")),
    ),
    "jsonl": Format(
        ".jsonl", encode_lines, (read_lines, duckdb_reader("read_json('{}')")), shows_its_end=False
    ),
    "xml": Format(".xml", encode_xml),
    "kv": Format(".kv", encode_pairs, shows_its_end=False),
    "parquet": Format(
        ".parquet",
        arrow_writer(pq.write_table),
        (arrow_reader(pq.read_table), duckdb_reader("read_parquet('{}')")),
        is_typed=True,
    ),
    "orc": Format(
        ".orc",
        arrow_writer(pyarrow.orc.write_table),
        (arrow_reader(pyarrow.orc.read_table),),
        is_typed=True,
    ),
    "arrow": Format(
        ".arrow",
        arrow_writer(write_ipc),
        (arrow_reader(lambda path: pa.ipc.open_file(path).read_all()),),
        is_typed=True,
    ),
    "avro": Format(".avro", through_buffer(write_avro), (read_avro,), is_typed=True),
    "xlsx": Format(".xlsx", through_buffer(write_xlsx), (read_xlsx,)),
    "gzip": Format(
        ".csv.gz",
        lambda rows: gzip.compress(delimited(",")(rows)),
        (read_csv, unpacked(gzip.decompress, read_csv)),
    ),
    "zstd": Format(
        ".jsonl.zst",
        lambda rows: zstandard.compress(encode_lines(rows)),
        (unpacked(unzstd, read_lines),),
    ),
    "bzip2": Format(
        ".tsv.bz2",
        lambda rows: bz2.compress(delimited("\t")(rows)),
        (unpacked(bz2.decompress, read_csv),),
    ),
    "zip": Format(".csv.zip", through_buffer(write_zip), (unpacked(unzip, read_csv),)),
}
WRITTEN = [name for name, found in FORMATS.items() if found.readers]
