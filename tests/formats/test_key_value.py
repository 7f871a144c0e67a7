"""Lines of key=value pairs."""

from datetime import date

import pytest

from tests.program import rejects_of
from tests.sources.readback import through_parquet

ROWS = [{"id": 1, "on": date(2024, 12, 31), "s": "a b"}, {"id": 2, "on": None, "s": ""}]


def rows_of(wharf, content, *options):
    return through_parquet(wharf, wharf.write("in.kv", content), *options).to_pylist()


@pytest.mark.parametrize("delimiter", [" ", "   ", "\t", ",", ", ", ";", " | ", "&"])
def test_the_delimiter_is_found(wharf, delimiter):
    content = 'id=1#on=31/12/2024#s="a b"\r\n\r\ns=""#on=#id=2'.replace("#", delimiter)
    assert rows_of(wharf, content) == ROWS


def test_separators_can_be_given(wharf):
    content = 'id: 1~on : 2024-12-31~s: a b\nid:2~s:""~\n'
    assert rows_of(wharf, content, "--delimiter", "~", "--key-separator", ":") == ROWS


def test_a_value_may_hold_the_separators(wharf):
    assert rows_of(wharf, "url=/x?a=1&b=2&c=3 status=200\n") == [
        {"url": "/x?a=1&b=2&c=3", "status": 200}
    ]


@pytest.mark.parametrize("delimiter", [" ", "\t", ",", ", ", ";", " | "])
@pytest.mark.parametrize("value", ["YWJjZA==", "/x?a=1&b=2"])
def test_every_line_may_have_such_a_value(wharf, delimiter, value):
    content = f"id=1{delimiter}v={value}\nid=2{delimiter}v={value}\n"
    assert rows_of(wharf, content) == [{"id": 1, "v": value}, {"id": 2, "v": value}]


def test_escapes(wharf):
    content = r'a="x\"y""\n\\" "b c"="\u00e9\ud83d\ude00\u12" p="C:\Users" q=C:\new'
    assert rows_of(wharf, content) == [
        {"a": 'x"y"\n\\', "b c": "é😀\\u12", "p": r"C:\Users", "q": r"C:\new"}
    ]


def test_a_repeated_key_is_a_list(wharf):
    assert rows_of(wharf, "t=1\nt=2 t=3\n") == [{"t": [1]}, {"t": [2, 3]}]


@pytest.mark.parametrize("bad", ["id=9 s=two words", 'id=9 s="open', 'id=9 s="a"b'])
def test_a_bad_line_is_one_invalid_row(wharf, bad):
    source = wharf.write("in.kv", f"id=1\n{bad}\nid=3\n")
    report = wharf.export(source, "out.csv", "--on-invalid", "drop")
    assert (wharf.folder / "out.csv").read_text() == "id\n1\n3\n"
    assert [(reject["line"], reject["record"]) for reject in rejects_of(report)] == [(2, bad)]


def test_a_file_that_ends_inside_quotes_is_cut_off(wharf):
    source = wharf.write("in.kv", 'id=1\nid=2 s="op')
    assert "cut off" in wharf.fail(source, "out.csv", "--on-invalid", "drop")["message"]
