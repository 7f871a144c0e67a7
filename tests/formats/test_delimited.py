"""Escapes, footers, and the options for writing delimited text."""

import csv
import io

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.readback import columns_of, through_parquet

ESCAPE = ["--escape", "\\"]


@pytest.mark.parametrize(
    ("content", "options", "values"),
    [
        ("id,v\n1,a\\,b\n2,c\\\nd\n3,e\\\\\n", [], ["a,b", "c\nd", "e\\"]),
        ('id,v\n1,"a\\"b"\n2,"c\\\\"\n3,"d""e"\n4,\\"f\n', [], ['a"b', "c\\", 'd"e', '"f']),
        ('id,v\n1,\\N\n2,\\\\N\n3,\n4,""\n', [], [None, "\\N", "", ""]),
        ("id,v\n1,\\N\n2,\\\\N\n", ["--null", "\\N"], [None, "\\N"]),
        ("id,v\n1,\n2,x\n", [], [None, "x"]),
        (
            'id\tv\n1\t"a\\\tb\n2\t\\0\\n\\t\\Z\n3\t\n',
            ["--quote", "none"],
            ['"a\tb', "\0\n\t\x1a", ""],
        ),
        ("id,v\r\n1,a\\\r\nb\r\n2,c\r\n", [], ["a\r\nb", "c"]),
        ('id,v\n1,a\\,"b\n2,c\\\r\n', [], ['a,"b', "c\r"]),
    ],
)
def test_escapes_as_mysql_and_sqoop_write_them(wharf, content, options, values):
    assert columns_of(wharf, content, *ESCAPE, *options)["v"] == values


def test_a_quote_as_the_escape_is_the_usual_doubling(wharf):
    assert columns_of(wharf, 'a,b\n"x""y",\\n\n', "--escape", '"') == {"a": ['x"y'], "b": ["\\n"]}


@given(
    texts=st.lists(st.text(',"\\\n\rNn é', min_size=1, max_size=9), min_size=1, max_size=30),
    quoting=st.sampled_from([csv.QUOTE_NONE, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_escaped_text_is_read_as_python_wrote_it(wharf, texts, quoting):
    rows = [(i, text, "z" + text) for i, text in enumerate(texts * 400)]
    file = io.StringIO()
    writer = csv.writer(file, escapechar="\\", doublequote=False, quoting=quoting)
    writer.writerows([("id", "a,b", "c"), *rows])
    read = columns_of(wharf, file.getvalue(), *ESCAPE, "--memory", "1MiB")
    assert list(zip(read["id"], read["a,b"], read["c"], strict=True)) == rows


@pytest.mark.parametrize(
    ("footer", "lines"),
    [("Total,3\n", 1), ("Total,3", 1), ('\nSource: "x\n\n\n', 1), ("\nTotal,3\r\nEnd\r\n", 3)],
)
@pytest.mark.parametrize("rows", [2, 30_000])
def test_a_footer_is_left_out(wharf, footer, lines, rows):
    content = "id,v\n" + "".join(f"{i},1\n" for i in range(rows)) + footer
    read = columns_of(wharf, content, "--skip-footer", lines, "--memory", "1MiB")
    assert read["id"] == list(range(rows))


def test_a_short_last_line_names_the_option(wharf):
    rows = "id,v,w\n" + "1,2,3\n" * 5
    error = wharf.fail(wharf.write("t.csv", rows + "\nTotal,5\nPrinted today\n\n"), "out.csv")
    assert error["line"] == 8
    assert "--skip-footer 2" in error["hint"]
    error = wharf.fail(wharf.write("t.csv", rows + "4,5\n1,2,3\n"), "out.csv")
    assert "--skip-footer" not in error["hint"]


def test_a_footer_cannot_take_the_header(wharf):
    error = wharf.fail(wharf.write("t.csv", "a,b\n1,2\n"), "out.csv", "--skip-footer", 2)
    assert "--skip-footer" in error["reason"]


def test_rows_without_a_header_read_back(wharf):
    columns = {"a": ["\ufeffx", "sep=", None], "b": ["p;q", None, None]}
    pq.write_table(pa.table(columns), wharf.folder / "t.parquet")
    text = wharf.run("export", "t.parquet", "-", "--to-no-header").stdout
    assert text == '"\ufeffx","p;q"\n"sep=",\n,\n'
    read = columns_of(wharf, text, "--no-header", "--keep-blank-rows")
    assert list(read.values()) == list(columns.values())


def test_spreadsheet_safe_disarms_text_and_names_but_no_number(wharf):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\uff1d1"]
    harmless = ["-5", "+1.5", "a=b", "x;=1", ""]
    texts = formulas + harmless
    pq.write_table(pa.table({"=v": texts, "n": [-1.5] * len(texts)}), wharf.folder / "t.parquet")
    text = wharf.run("export", "t.parquet", "-", "--spreadsheet-safe").stdout
    assert list(csv.reader(io.StringIO(text))) == [
        ["'=v", "n"],
        *(["'" + formula, "-1.5"] for formula in formulas),
        *([value, "-1.5"] for value in harmless),
    ]
    assert '"x;=1"' in text


def test_a_row_of_nulls_in_the_parts_of_a_table_is_a_row(wharf):
    wharf.write("in.jsonl", '{"a": 1, "b": "x"}\n{"a": null, "b": null}\n')
    wharf.export("in.jsonl", "lake/", "--to-format", "csv", "--compression", "gzip")
    wharf.write("lake/part-z.csv", "a,b\n,\n\n2,y\n")
    assert through_parquet(wharf, "lake/").to_pydict() == {
        "a": [1, None, None, 2],
        "b": ["x", None, None, "y"],
    }


def test_a_row_of_empty_texts_in_a_dump_is_a_row(wharf):
    read = columns_of(wharf, "a\tb\nx\t\\N\n\t\n", "--escape", "\\", "--quote", "none")
    assert read == {"a": ["x", ""], "b": [None, ""]}


@pytest.mark.parametrize("width", [64, 65, 96, 131])
def test_wide_rows_keep_each_value_in_its_column(wharf, width):
    texts = [None, "", 'a,"b"\n', "é" * 40, "plain"]
    table = pa.table(
        {
            f"c{n}": [texts[(n + row) % 5] if n % 3 else n * row or None for row in range(300)]
            for n in range(1, width + 1)
        }
    )
    pq.write_table(table, wharf.folder / "in.parquet")
    wharf.export("in.parquet", "out.csv")
    nulls = pyarrow.csv.ConvertOptions(strings_can_be_null=True, quoted_strings_can_be_null=False)
    breaks = pyarrow.csv.ParseOptions(newlines_in_values=True)
    assert pyarrow.csv.read_csv(wharf.folder / "out.csv", None, breaks, nulls) == table
