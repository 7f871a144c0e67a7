"""Dialects, encodings, titles, malformed rows and limits."""

import codecs
import csv

import pytest

from tests.program import rejects_of
from tests.sources.readback import columns_of, place_of, through_parquet

CLEAN = "id,name,price\n1,Café,2.5\n2,Tea,\n"
COLUMNS = {"id": [1, 2], "name": ["Café", "Tea"], "price": [2.5, None]}

SAME_AS_CLEAN = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "spaces but before quotes": CLEAN.replace(",", ", ").replace(" Tea", '"Tea"'),
    "spaces under a title": "Price list\n" + CLEAN.replace(",", ", ").replace("Tea", '"Tea"'),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "all quoted": '"id","name","price"\n"1","Café","2.5"\n"2","Tea",""\n',
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "UTF-8 mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16 mark": CLEAN.encode("utf-16"),
    "UTF-16BE mark": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16be"),
    "UTF-32 mark": CLEAN.encode("utf-32"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n \n"),
    "title": "Price list\n" + CLEAN,
    "padded titles": "Price list,,\nPrinted,2024-12-31,\n,,\n" + CLEAN,
    "title with another separator": "Prices, all\n" + CLEAN.replace(",", ";").replace(".", ","),
}


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_reads_the_same_as_a_clean_file(wharf, form):
    assert columns_of(wharf, SAME_AS_CLEAN[form]) == COLUMNS


def test_the_report_says_what_was_passed_over(wharf):
    notes = wharf.export(wharf.write("t.csv", f"Price list\n{CLEAN}\n\n"), "t.db")["notes"]
    assert "1 title line" in notes[0]
    assert "Price list" in notes[0]
    assert "2 blank rows" in notes[1]


@pytest.mark.parametrize(
    "lines",
    [
        ["label", "red", "green", "blue;teal"],
        ["label", "red;pink", "green", "blue"],
        ["name", "Doe, Jane", "Roe, Jim"],
        ["place", "Main Street, Springfield", "Box, 12", "Elm Road, Dover", "Quay, Leith"],
    ],
)
def test_one_column_that_holds_separators_keeps_its_rows(wharf, lines):
    assert columns_of(wharf, "\n".join(lines)) == {lines[0]: lines[1:]}


@pytest.mark.parametrize(
    ("content", "written", "rejected_lines"),
    [
        ("price\n12,75\n3,5\n", 2, []),
        ("day\nSep 16, 2010\nSep 17, 2010\n", 2, []),
        ("a,,\n1,2,3\n4,5,6\n", 2, []),
        ("a,,\nx,y,z\np,q,r\n", 2, []),
        ("a,b,,\nx,y,z,w\np,q,r,1\ns,t,u,v\nk,l,m,n\n", 4, []),
        ("a,,\nx,,z\np,5,q\n", 2, []),
        ("id,name\n1,a,x\n2,b,y\n3,c,z\n4,d\n", 1, [2, 3, 4]),
        ("name,city\na,b,c\nd,e,f\ng,h,i\nj,k\n", 1, [2, 3, 4]),
        ("name;a;b\nx;1,5;2,5\ny;1,5;2,5\nw;1,5;2,5\nz;1,5;2,5;9\n", 3, [5]),
    ],
)
def test_a_header_is_not_taken_for_a_title(wharf, content, written, rejected_lines):
    report = wharf.export(wharf.write("t.csv", content), "t.db", "--on-invalid", "drop")
    rejects = rejects_of(report) if report["rows"]["rejected"] else []
    assert report["rows"]["written"] == written
    assert [reject["line"] for reject in rejects] == rejected_lines


@pytest.mark.parametrize(
    ("content", "options", "columns"),
    [
        ("v\n1\n\n2\n", [], {"v": [1, None, 2]}),
        ("name,name,\n1,2,3\n", [], {"name": [1], "name_2": [2], "column_3": [3]}),
        ("a,a,a_2\n1,2,3\n", [], {"a": [1], "a_3": [2], "a_2": [3]}),
        ("Title\na,,c\n1,2,3\n", [], {"a": [1], "column_2": [2], "c": [3]}),
        ("Who,,What,\na,b,c,d\n1,2,3,4\n", [], {"a": [1], "b": [2], "c": [3], "d": [4]}),
        ("a,b\nx, y\n", [], {"a": ["x"], "b": [" y"]}),
        ('"a","b"\nx, y\n', [], {"a": ["x"], "b": [" y"]}),
        ("a,b\n", [], {"a": [], "b": []}),
        ("1,x\n2,y\n", ["--no-header"], {"column_1": [1, 2], "column_2": ["x", "y"]}),
        ("x,y\na,b\n1,2\n", ["--skip-lines", 1], {"a": [1], "b": [2]}),
        ("a:b\n'x:y':2\n", ["--delimiter", ":", "--quote", "'"], {"a": ["x:y"], "b": [2]}),
        ('a,b\n"x,2\n', ["--quote", "none"], {"a": ['"x'], "b": [2]}),
        ('a,b\n x ," y "\n', ["--trim"], {"a": ["x"], "b": [" y "]}),
        ("a,b\n,\n1,2\n", ["--keep-blank-rows"], {"a": [None, 1], "b": [None, 2]}),
    ],
)
def test_headers_and_reading_options(wharf, content, options, columns):
    assert columns_of(wharf, content, *options) == columns


@pytest.mark.parametrize(
    ("encoding", "text"), [("windows-1252", "€é"), ("shift_jis", "港町"), ("utf-16le", "𝄞é")]
)
def test_a_named_encoding_is_decoded_across_batches(wharf, encoding, text):
    values = [f"{text}{i}" for i in range(20_000)]
    content = "\n".join(["v", *values]).encode(encoding)
    assert columns_of(wharf, content, "--encoding", encoding, "--memory", "1MiB") == {"v": values}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (CLEAN.encode("cp1252"), 2),
        (b"a,b\n" + b'1,"x\ny"\n' * 20_000 + b"2,\xff\n", 40_002),
        (CLEAN.encode("utf-16") + b"x", 4),
        ("a,b\n1,2\n".encode("utf-16le"), 1),
    ],
    ids=["windows", "late", "cut", "unmarked"],
)
def test_other_bytes_name_the_line_and_the_option(wharf, content, line):
    wharf.write("t.csv", content)
    error = wharf.fail("t.csv", "t.db", "--memory", "1MiB")
    assert (error["source"], error["line"]) == ("t.csv", line)
    assert "--encoding" in error["hint"]


@pytest.mark.parametrize("row", ['2,"bad"x', '2,"open', "2", "2,a,b"])
def test_a_malformed_row_costs_only_itself(wharf, row):
    wharf.write("t.csv", f"id,note\n1,ok\n{row}\n3,ok\n")
    assert place_of(wharf.fail("t.csv", "out.csv"))[:2] == ("t.csv", 3)
    assert through_parquet(wharf, "t.csv", "--on-invalid", "drop")["id"].to_pylist() == [1, 3]


def test_lines_count_titles_blank_rows_and_breaks_inside_quotes(wharf):
    wharf.write("t.csv", "Title\n\nid,note\n" + '1,"a\r\nb"\n\n' * 20_000 + "x,c\n")
    error = wharf.fail("t.csv", "t.db", "--type", "id=integer", "--memory", "1MiB")
    assert place_of(error) == ("t.csv", 60_004, "id", "x")


def test_a_field_may_be_larger_than_the_memory_for_buffers(wharf):
    text = 'a "long",\nfield' * 400_000
    with open(wharf.folder / "t.csv", "w", newline="") as file:
        csv.writer(file).writerows([("id", "v"), (1, text), (2, "x")])
    assert through_parquet(wharf, "t.csv", "--memory", "1MiB")["v"].to_pylist() == [text, "x"]


def test_the_limit_on_columns(wharf):
    def wide(count):
        return ",".join(f"c{i}" for i in range(count)) + "\n" + ",".join(["1"] * count) + "\n"

    wharf.export(wharf.write("t.csv", wide(16_384)), "out.csv")
    assert (wharf.folder / "out.csv").read_text() == wide(16_384)
    assert "16,384" in wharf.fail(wharf.write("t.csv", wide(16_385)), "t.db")["reason"]
