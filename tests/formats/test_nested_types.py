"""Nested types in --type, and text that holds JSON."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.readback import columns_of, through_parquet

MEMBERS = [('Odd: "<a, b>"', pa.binary()), ("on", pa.date32()), ("d", pa.decimal128(30, 2))]
SCHEMA = pa.schema(
    {
        "s": pa.list_(pa.struct(MEMBERS)),
        "m": pa.map_(pa.int64(), pa.list_(pa.string())),
        "f": pa.map_(pa.string(), pa.float64()),
    }
)
TEXTS = st.text('a é😀"\\/,:[{\n\0')
STRUCTS = st.tuples(st.binary(), st.none() | st.dates(), st.decimals(-(10**20), 10**20, places=2))
ROWS = st.fixed_dictionaries(
    {
        "s": st.none() | st.lists(st.none() | STRUCTS),
        "m": st.dictionaries(
            st.integers(-(2**63), 2**63 - 1), st.none() | st.lists(st.none() | TEXTS)
        ),
        "f": st.dictionaries(TEXTS, st.floats(allow_nan=False)),
    }
)


@given(st.lists(ROWS, min_size=1, max_size=3), st.sampled_from(["csv", "jsonl"]))
def test_nested_values_read_back_from_text(wharf, rows, extension):
    table = pa.Table.from_pylist(rows, SCHEMA)
    pq.write_table(table, wharf.folder / "in.parquet")
    columns = wharf.inspect("in.parquet")["columns"]
    types = ",".join(f"{column['name']}={column['exact_type']}" for column in columns)
    wharf.export("in.parquet", f"text.{extension}", "--mode", "overwrite")
    assert (
        through_parquet(wharf, f"text.{extension}", "--type", types).to_pylist()
        == table.to_pylist()
    )


def test_members_are_spelled_as_columns_are(wharf):
    content = 'v|n\n{"on":"31/12/2024","p":"1,5"}|1\n{"on":"03/04/2024","p":2.25}|2\nnull|3\n'
    options = ("--delimiter", "|", "--quote", "none", "--type", "v=STRUCT<on:date, p:decimal(5,2)>")
    assert columns_of(wharf, content, *options)["v"] == [
        {"on": date(2024, 12, 31), "p": Decimal("1.5")},
        {"on": date(2024, 4, 3), "p": Decimal("2.25")},
        None,
    ]


@pytest.mark.parametrize(
    ("cell", "name", "cause"),
    [
        ("[1,", "list<integer>", "is not JSON"),
        ("5", "list<integer>", "is not a JSON array"),
        ("[1.5]", "list<integer>", "more digits"),
        ('{"a":1,"b":2}', "struct<a: integer>", "member that the type lacks"),
        ('{"a":1,"a":2}', "map<string, integer>", "same key twice"),
        ("[" * 100_000, "json", "is not JSON"),
    ],
    ids=range(6),
)
def test_a_value_that_does_not_fit(wharf, cell, name, cause):
    source = wharf.write("in.tsv", f"n\tv\n1\t{cell}\n")
    error = wharf.fail(source, "out.parquet", "--delimiter", "tab", "--type", f"v={name}")
    assert cause in error["message"]
    assert (error["line"], error["column"]) == (2, "v")


def test_json_may_have_numbers_of_any_length(wharf):
    cell = "[" * 1000 + "9" * 400 + "e999" + "]" * 1000
    assert columns_of(wharf, f"v\n{cell}\n", "--type", "v=json") == {"v": [cell]}


@pytest.mark.parametrize(
    "name",
    [
        "list<>",
        "list<int",
        "list<int, int>",
        "map<int>",
        "struct<int>",
        "struct<a: int, a: int>",
        "list<" * 65 + "int" + ">" * 65,
    ],
)
def test_names_that_are_no_type(wharf, name):
    wharf.fail(wharf.write("in.csv", "v\n1\n"), "out.csv", "--type", f"v={name}", status=2)
