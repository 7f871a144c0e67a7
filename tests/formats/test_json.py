"""JSON and JSON Lines: layouts, faults, types and what is written."""

import json
import sqlite3
from contextlib import closing
from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.program import rejects_of
from tests.sources.readback import through_parquet

LONG = 70000000000000000001
SMALL_BATCHES = ("--memory", "1MiB")
ROWS = [{"id": 1, "name": 'é "q" \\ ] }'}, {"id": 2, "name": None}, {"id": 3, "name": "😀\n"}]


def lines_of(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def rows_of(wharf, content, *options, name="in.json"):
    return through_parquet(wharf, wharf.write(name, content), *options).to_pylist()


def column_of(cells):
    """JSON Lines whose member v holds the cells, which are separated by bars."""
    return "".join(f'{{"v":{cell}}}\n' for cell in cells.split("|"))


def written(wharf, source, *options):
    wharf.export(source, "out.jsonl", "--mode", "overwrite", *options)
    return (wharf.folder / "out.jsonl").read_text()


LAYOUTS = {
    "lines": lines_of(ROWS),
    "no last line break": lines_of(ROWS)[:-1],
    "crlf and blank lines": "\r\n" + lines_of(ROWS).replace("\n", "\r\n \r\n"),
    "commas after lines": lines_of(ROWS).replace("\n", ",\n"),
    "joined files": lines_of(ROWS[:2])[:-1] + lines_of(ROWS[2:]),
    "array": json.dumps(ROWS),
    "pretty array": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "arrays": json.dumps(ROWS[:2]) + "\n" + json.dumps(ROWS[2:]),
    "concatenated": "".join(map(json.dumps, ROWS)),
    "pretty objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "wrapped": json.dumps({"data": ROWS}, indent=1),
    "byte-order mark": "\ufeff" + json.dumps(ROWS),
    "utf-16": lines_of(ROWS).encode("utf-16"),
}


@pytest.mark.parametrize("name", ["in.json", "in.jsonl"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_rows(wharf, layout, name):
    assert rows_of(wharf, LAYOUTS[layout], name=name) == ROWS


@pytest.mark.parametrize(
    "dump", [lines_of, json.dumps, lambda rows: json.dumps({"d": rows}, indent=1)]
)
def test_records_span_blocks_and_late_members_widen(wharf, dump):
    rows = [{"id": i, "text": '\\"{[' * (i % 40), "in": {"a": i}} for i in range(6000)]
    rows.append({"id": 0.5, "text": "x" * 200_000, "in": {"a": 1, "b": [True]}, "late": "yes"})
    expected = [{"late": None} | row | {"in": {"b": None} | row["in"]} for row in rows]
    assert rows_of(wharf, dump(rows), *SMALL_BATCHES) == expected
    piped = through_parquet(wharf, "-", "--format", "json", stdin=dump(rows).encode())
    assert piped.to_pylist() == expected


@pytest.mark.parametrize("path", ["page/items", "/page/items/", "page.items", "$.page.items[*]"])
def test_record_path(wharf, path):
    pages = [{"n": [1, {"items": 2}], "page": {"items": part}} for part in (ROWS[:2], [], ROWS[2:])]
    for content in (json.dumps(pages), lines_of(pages)):
        assert rows_of(wharf, content, "--record-path", path) == ROWS


def test_an_object_with_more_than_an_array_is_not_cut_down(wharf):
    source = wharf.write("in.json", json.dumps({"count": 3, "data": ROWS}))
    report = wharf.export(source, "out.parquet")
    assert pq.read_table(wharf.folder / "out.parquet").to_pylist() == [{"count": 3, "data": ROWS}]
    assert "--record-path" in report["notes"][0]
    assert '"data"' in wharf.fail(source, "x.csv", "--record-path", "rows")["hint"]
    long = wharf.write("long.json", json.dumps({"data": ROWS * 5000, "count": 3}))
    assert "--record-path" in wharf.fail(long, "x.csv")["hint"]


def test_an_array_of_values_is_one_column(wharf):
    assert rows_of(wharf, "[1, null, 3]") == [{"value": 1}, {"value": None}, {"value": 3}]
    assert rows_of(wharf, "[null, 2]") == [{"value": None}, {"value": 2}]


BAD_LINES = [
    '{"id":',
    '{"id":9,"x":01}',
    "oops",
    "[9]",
    '{"id":9} x',
    '{"id":"\t"}',
    '{"id":9,"id":8}',
    '{"id":9,"x":[{"k":1,"\\u006b":2}]}',
    '{"id":9,"x":"\\ud800"}',
]


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("bad", BAD_LINES)
def test_a_bad_line_is_one_invalid_row(wharf, bad, place):
    lines = ['{"id":1}', '{"id":2}', '{"id":3}']
    lines.insert(place, bad)
    source = wharf.write("in.jsonl", "\n".join(lines) + "\n")
    assert wharf.fail(source, "out.csv")["line"] == place + 1
    report = wharf.export(source, "out.csv", "--on-invalid", "drop")
    assert (wharf.folder / "out.csv").read_text() == "id\n1\n2\n3\n"
    assert [reject["record"] for reject in rejects_of(report)] == [bad]


def test_a_cut_off_file_is_an_error(wharf):
    rows = [{"a": [1.5, "\u00e9", True]}] * 2
    for whole in (json.dumps(rows), json.dumps({"d": rows}), lines_of(rows)[:-1]):
        for size in range(len(whole) - 24, len(whole)):
            source = wharf.write("in.json", whole[:size])
            assert "cut off" in wharf.fail(source, "out.csv", "--on-invalid", "drop")["message"], (
                size
            )


@pytest.mark.parametrize("fault", ['{"a":2} {"a":3}', '{"a":2,}', '{"a":"x}', '{"a":2}]x'])
def test_a_fault_in_a_document_names_its_line(wharf, fault):
    error = wharf.fail(wharf.write("in.json", f'[\n{{"a":1}},\n{fault},\n{{"a":4}}\n]'), "out.csv")
    assert (error["code"], error["line"]) == ("invalid_data", 3)


@pytest.mark.parametrize(
    "content",
    [
        '{"a":' + "[" * 65 + "]" * 65 + "}\n",
        "[" * 1_000_000,
        json.dumps({f"k{i}": 1 for i in range(17000)}),
    ],
    ids=["deep", "brackets", "wide"],
)
def test_limits(wharf, content):
    assert wharf.fail(wharf.write("in.json", content), "out.csv")["code"] == "limit"


INFERRED = [
    ("1|-2|null", "integer", [1, -2, None]),
    (f"{LONG}|{LONG + 1}", "big_integer", [LONG, LONG + 1]),
    ("12E3|5", "float", [12000, 5]),
    ('1.5|"-Infinity"|Infinity', "float", [1.5, float("-inf"), float("inf")]),
    ("0.12345678901234567891", "big_decimal", [Decimal("0.12345678901234567891")]),
    ('"12"|"13"', "string", ["12", "13"]),
    ('"true"|"NaN"|""|"null"|"[1]"', "string", ["true", "NaN", "", "null", "[1]"]),
    ('1.50|"x"|true', "string", ["1.50", "x", "true"]),
    ("true|false", "boolean", [True, False]),
    ('"31/12/2024"|"03\\/04\\/2024"', "date", [date(2024, 12, 31), date(2024, 4, 3)]),
    ('"2024-01-02T03:00:00+01:00"', "timestamptz", [datetime(2024, 1, 2, 2, tzinfo=timezone.utc)]),
    ("[1,2.5]|[]|[null]", "list<float>", [[1, 2.5], [], [None]]),
    ('1|"1"|[1, 2]|{"a": NaN}', "json", ["1", '"1"', "[1,2]", '{"a":"NaN"}']),
    ("{}", "json", ["{}"]),
]


@pytest.mark.parametrize(("cells", "name", "values"), INFERRED, ids=[case[0] for case in INFERRED])
def test_types_are_the_same_at_any_depth(wharf, cells, name, values):
    content = "".join(f'{{"v":{cell},"in":[{{"v":{cell}}}]}}\n' for cell in cells.split("|"))
    assert rows_of(wharf, content) == [{"v": value, "in": [{"v": value}]} for value in values]
    types = [column["exact_type"] for column in wharf.inspect("in.json")["columns"]]
    assert types == [name, f"list<struct<v: {name}>>"]


def test_a_number_takes_no_decimal_comma(wharf):
    options = ("--decimal-mark", ",", "--type", "v=float")
    assert rows_of(wharf, column_of('1.234|"1.234"|"2,5"'), *options) == [
        {"v": v} for v in (1.234, 1234, 2.5)
    ]


def test_a_number_takes_no_thousands(wharf):
    assert rows_of(wharf, column_of("1.234e-1"), "--thousands", ".") == [{"v": 0.1234}]


def test_an_ambiguous_member_matters_only_if_it_is_converted(wharf):
    content = '{"v":null}\n{"v":[{"due":"03/04/2024"}]}\n'
    source = wharf.write("in.jsonl", content)
    error = wharf.fail(source, "out.parquet")
    assert (error["line"], error["column"], error["value"]) == (2, "v.due", "03/04/2024")
    assert written(wharf, source) == content
    rows = rows_of(wharf, content, "--input-date-pattern", "dd/MM/yyyy")
    assert rows[1] == {"v": [{"due": date(2024, 4, 3)}]}


def test_very_many_keys_make_a_map(wharf):
    rows = [{"v": {f"user{i}": {"n": i}}} for i in range(20000)]
    assert rows_of(wharf, lines_of(rows), *SMALL_BATCHES) == [
        {"v": list(row["v"].items())} for row in rows
    ]


def test_the_files_of_a_folder_share_their_types(wharf):
    wharf.write("in/a.json", '[{"id":1,"v":{"a":1}}]')
    wharf.write("in/b.json", "[]")
    wharf.write("in/b2.json", '{"data": []}')
    wharf.write("in/c.json", '{"v":{"b":"x","a":0.5},"id":2,"more":true}')
    assert through_parquet(wharf, "in/").to_pylist() == [
        {"id": 1, "v": {"a": 1, "b": None}, "more": None},
        {"id": 2, "v": {"a": 0.5, "b": "x"}, "more": True},
    ]


def test_long_ids_stay_exact_in_sqlite(wharf):
    wharf.export(wharf.write("t.jsonl", column_of(f"{LONG}|{LONG + 1}")), "out.db")
    with closing(sqlite3.connect(wharf.folder / "out.db")) as database:
        assert database.execute("SELECT v FROM t").fetchall() == [(str(LONG),), (str(LONG + 1),)]


def test_values_go_straight_into_a_table(wharf, postgres, postgres_url):
    postgres.execute("CREATE TABLE t (n int, j json, s text, a int[], d date[], b bytea)")
    nested = '{"at":"2024-01-01T00:00:00Z","x":[1.50,1e400]}'
    wharf.write(
        "t.jsonl",
        f'{{"n":"7","j":{nested},"s":{nested},"a":[[1],[2]],"d":["31/12/2024"],"b":"AP8="}}\n'
        '{"n":8.0,"j":"text","s":1.50,"a":[],"b":null}\n'
        '{"n":9,"s":"a\\u0000b"}\n',
    )
    report = wharf.export("t.jsonl", postgres_url, "--on-invalid", "drop")
    assert [reject["line"] for reject in rejects_of(report)] == [3]
    assert postgres.execute("SELECT n, j::text, s, a, d, b FROM t ORDER BY n").fetchall() == [
        (7, nested, nested, [[1], [2]], [date(2024, 12, 31)], b"\0\xff"),
        (8, '"text"', "1.50", [], None, None),
    ]


def test_what_is_written(wharf):
    table = {
        "s": ["", None, "NULL", "\\N\0\x1f\t"],
        "f": [0.5, float("nan"), float("inf"), float("-inf")],
        "b": [b"\0\xff", b"", None, b"x"],
        "j": pa.array(['{\n "a": "x y"\r\n}', "1e999", None, "[]"], pa.json_()),
    }
    pq.write_table(pa.table(table), wharf.folder / "in.parquet")
    lines = [
        '{"s":"","f":0.5,"b":"AP8=","j":{"a":"x y"}}',
        '{"s":null,"f":"NaN","b":"","j":1e999}',
        '{"s":"NULL","f":"Infinity","b":null,"j":null}',
        '{"s":"\\\\N\\u0000\\u001f\\t","f":"-Infinity","b":"eA==","j":[]}',
    ]
    assert written(wharf, "in.parquet").splitlines() == lines
    wharf.export("in.parquet", "out.json")
    assert (wharf.folder / "out.json").read_text() == "[\n" + ",\n".join(lines) + "\n]\n"
    assert through_parquet(wharf, "out.json", "--type", "b=binary")["b"].to_pylist() == table["b"]


TEXTS = st.text('aNI -é😀"\\/,:[]{}\n\0\u2028')
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TEXTS,
    lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner),
    max_leaves=8,
)


@given(st.lists(VALUES, min_size=1, max_size=6), st.booleans(), st.sampled_from([None, 1]))
def test_a_nested_value_arrives_as_the_same_json(wharf, values, ensure_ascii, indent):
    rows = [{"v": [value]} for value in values]
    source = wharf.write("in.json", json.dumps(rows, ensure_ascii=ensure_ascii, indent=indent))
    assert [json.loads(line) for line in written(wharf, source).split("\n")[:-1]] == rows
