"""Hive's text format: separators by level, escapes and \\N."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.program import rejects_of
from tests.sources.readback import place_of, through_parquet

ESCAPED = ["--to-escape", "\\"]


def read(wharf, content, *options):
    source = wharf.write("000000_0", content)
    return [tuple(row.values()) for row in through_parquet(wharf, source, *options).to_pylist()]


def written(wharf, columns, *options):
    pq.write_table(pa.table(columns), wharf.folder / "t.parquet")
    report = wharf.export("t.parquet", "t.hive", "--mode", "overwrite", *options)
    return (wharf.folder / "t.hive").read_bytes().decode(), report


def test_null_and_the_empty_text_differ_and_quotes_are_text(wharf):
    content = '1\x01\\N\x012024-01-31\n\\N\x01\x01\\N\n\x01"a\\n\x01\n\x01\x01\n'
    rows = read(wharf, content, "--type", "column_3=string")
    assert rows == [(1, None, "2024-01-31"), (None, "", None), (None, '"a\\n', ""), (None, "", "")]


def test_one_column_keeps_every_line(wharf):
    assert read(wharf, "a\n\n\\N\n") == [("a",), ("",), (None,)]


def test_reading_options(wharf):
    content = "id|tags\n1| a;b \n2|NULL\nend\n"
    options = ["--format", "hive", "--delimiter", "|", "--item-separator", ";", "--trim"]
    options += ["--skip-lines", 1, "--skip-footer", 1, "--null", "NULL"]
    rows = read(wharf, content, *options, "--type", "column_2=list<string>")
    assert rows == [(1, ["a", "b"]), (2, None)]


NESTED = {
    "list<integer>": (
        pa.list_(pa.int64()),
        [[1, None], [], [None], None],
        ["1\2\\N", "", " ", "\\N"],
    ),
    "list<list<string>>": (pa.list_(pa.list_(pa.string())), [[["a", ""], []]], ["a\3\2"]),
    "list<binary>": (pa.list_(pa.binary()), [[b"\0\1\xff", b"a"]], ["AAH/\2YQ=="]),
    "struct<a:integer,b:list<string>>": (
        pa.struct({"a": pa.int64(), "b": pa.list_(pa.string())}),
        [{"a": None, "b": ["x", "y"]}, None],
        ["\\N\2x\3y", "\\N"],
    ),
    "map<string,list<integer>>": (
        pa.map_(pa.string(), pa.list_(pa.int64())),
        [[("k", [1, 2]), ("", None)], []],
        ["k\x031\x042\x02\x03\\N", ""],
    ),
}


@pytest.mark.parametrize("name", NESTED)
def test_each_level_has_its_separator(wharf, name):
    arrow_type, values, fields = NESTED[name]
    content = "".join(f"7\1{field}\n" for field in fields)
    assert (
        written(wharf, {"id": [7] * len(values), "v": pa.array(values, arrow_type)})[0] == content
    )
    assert read(wharf, content, "--type", f"column_2={name}") == [(7, value) for value in values]


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("struct<a:string,b:string>", "x\2y", "x"),
        ("struct<a:string,b:string>", "x\2y", "x\2y\2z"),
        ("map<string,string>", "k", "\\N\3v"),
        ("list<binary>", "YQ==", "*"),
        ("list<integer>", "1", "1\2x"),
    ],
)
def test_a_field_of_another_shape_costs_its_row(wharf, name, good, bad):
    content = f"1\1{good}\n2\1{bad}\n3\1{good}\n"
    options = ["--type", f"column_2={name}"]
    assert [row[0] for row in read(wharf, content, *options, "--on-invalid", "drop")] == [1, 3]
    assert place_of(wharf.fail("000000_0", "t.csv", *options))[1:3] == (2, "column_2")


def test_without_escapes_what_would_change_is_invalid(wharf):
    texts = ["", None, "NULL", "\\N", "up\ndown", "a\1b", "c\r", "a\\b\2"]
    content, report = written(wharf, {"v": texts}, "--on-invalid", "drop")
    assert content == "\n\\N\nNULL\na\\b\2\n"
    assert [reject["value"] for reject in rejects_of(report)] == texts[3:7]
    assert "--to-escape" in wharf.fail("t.parquet", "out.hive")["hint"]
    assert written(wharf, {"v": texts[3:]}, *ESCAPED)[0] == (
        "\\\\N\nup\\ndown\na\\\1b\nc\\r\na\\\\b\2\n"
    )


def test_a_list_that_would_read_back_as_another_is_invalid(wharf):
    content, report = written(
        wharf, {"v": [[""], [None], ["a\2"], ["", ""]]}, "--on-invalid", "drop"
    )
    assert (content, report["rows"]["rejected"]) == ("\2\n", 3)


def test_a_delimiter_inside_a_number_is_escaped(wharf):
    assert (
        written(wharf, {"a": [-1], "b": [b"a"]}, "--to-delimiter", "-", *ESCAPED)[0]
        == "\\-1-YQ==\n"
    )


TEXT = st.text("\1\2\3\4\\^Nn\n\r é", max_size=5)


@given(
    rows=st.lists(
        st.tuples(st.none() | TEXT, st.dictionaries(TEXT, st.none() | TEXT, max_size=3)),
        min_size=1,
        max_size=20,
    ),
    escape=st.sampled_from("\\^"),
)
def test_with_escapes_any_text_comes_back(wharf, rows, escape):
    rows = [(text, list(entries.items())) for text, entries in [*rows, ("\\N", {})]]
    texts, maps = zip(*rows, strict=True)
    columns = {"a": pa.array(texts), "b": pa.array(maps, pa.map_(pa.string(), pa.string()))}
    content, _ = written(wharf, columns, "--to-escape", escape)
    assert content.count("\n") == len(rows)
    assert read(wharf, content, "--escape", escape, "--type", "column_2=map<string,string>") == rows
