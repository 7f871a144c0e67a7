"""Which format a file is taken for, and which options go with it."""

import gzip
import io
import lzma
import tarfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.sources.readback import through_parquet

COLUMNS = {"id": [1, 2], "v": ["a", "b"]}


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in [("id", "v"), (1, "a"), (2, "b")]:
        book.active.append(row)
    return saved(book.save)


def tar(file):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a.csv"))


CONTENTS = {
    "csv": b"id,v\n1,a\n2,b\n",
    "json": b' [\n {"id": 1, "v": "a"}, {"id": 2, "v": "b"}]',
    "jsonl": b'{"id":1,"v":"a"}\n{"id":2,"v":"b"}\n',
    "json in UTF-16": '[{"id":1,"v":"a"},{"id":2,"v":"b"}]'.encode("utf-16"),
    "xml": b'<rows><row id="1" v="a"/><row id="2" v="b"/></rows>',
    "kv": b"id=1 v=a\nid=2 v=b\n",
    "hive": b"1\x01a\n2\x01b\n",
    "parquet": saved(lambda file: pq.write_table(pa.table(COLUMNS), file)),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("kind", CONTENTS)
def test_without_a_name_the_content_shows_the_format(wharf, kind):
    for content in (CONTENTS[kind], gzip.compress(CONTENTS[kind])):
        read = through_parquet(wharf, "-", stdin=content).to_pydict()
        assert list(read.values()) == list(COLUMNS.values())


@pytest.mark.parametrize("kind", ["parquet", "xlsx"])
def test_magic_bytes_outrank_the_name(wharf, kind):
    assert through_parquet(wharf, wharf.write("t.csv", CONTENTS[kind])).to_pydict() == COLUMNS


@pytest.mark.parametrize("name", ["ORCID", "PAR1", "BZh9", "[id]", "{id}", "<id>", "PK", "a=b"])
def test_a_header_that_starts_like_another_format_is_a_header(wharf, name):
    read = through_parquet(wharf, "-", stdin=f"{name},v\n1,a\n".encode())
    assert read.column_names == [name, "v"]


def test_json_and_json_lines_share_a_folder(wharf):
    wharf.write("in/a.json", CONTENTS["json"])
    wharf.write("in/b.ndjson.gz", gzip.compress(CONTENTS["jsonl"]))
    assert through_parquet(wharf, "in")["id"].to_pylist() == [1, 2, 1, 2]


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), ".xls"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "encrypted"),
        ("t.xlsx", b"id,v\n1,a\n", "zip"),
        ("t.csv", lzma.compress(b"a,b\n"), "xz"),
        ("t.tar.gz", saved(tar), "tar"),
        ("000000_0", b"SEQ\x06\x19org.apache.hadoop.io.Text", "SequenceFile"),
    ],
    ids=["xls", "encrypted", "misnamed", "xz", "tar", "sequence"],
)
def test_other_kinds_of_file_are_refused_by_name(wharf, name, content, named):
    assert named in wharf.fail(wharf.write(name, content), "out.csv")["reason"]


@pytest.mark.parametrize(
    ("kind", "option"),
    [
        ("csv", "--sheet 1"),
        ("csv", "--record-path a"),
        ("csv", "--item-separator ;"),
        ("csv", "--binary-as-string"),
        ("hive", "--quote '"),
        ("json", "--no-header"),
        ("json", "--delimiter ;"),
        ("xlsx", "--encoding latin1"),
        ("parquet", "--null NA"),
        ("parquet", "--skip-lines 1"),
    ],
)
def test_an_option_of_another_format_is_not_ignored(wharf, kind, option):
    error = wharf.fail(wharf.write("t", CONTENTS[kind]), "out.csv", *option.split(), status=2)
    assert error["reason"] == f"{option.split()[0]} does not apply to {kind} files"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("out.json --to-delimiter ;", "--to-delimiter"),
        ("out.csv --to-escape ^", "--to-escape"),
        ("out.parquet --to-no-header", "--to-no-header"),
        ("out.jsonl --spreadsheet-safe", "--spreadsheet-safe"),
        ("out.hive --to-escape N", "escape"),
        ("out.xml", "not written"),
        ("out.xls", ".xls"),
        ("out --to-format yaml", "yaml"),
    ],
)
def test_what_cannot_be_written_is_wrong_usage(wharf, arguments, named):
    source = wharf.write("t.csv", CONTENTS["csv"])
    assert named in wharf.fail(source, *arguments.split(), status=2)["reason"]
