"""XML: records, shapes, encodings and entities."""

from datetime import date

import pytest

from tests.sources.readback import through_parquet

XSI = 'xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"'


def rows_of(wharf, content, *options):
    return through_parquet(wharf, wharf.write("in.xml", content), *options).to_pylist()


RECORDS = {
    "attributes and children": (
        '<o id="1"><n>007</n><d>31.12.2024</d><p>1,5</p></o><o id="2"><n/><d/></o>',
        [
            {"id": 1, "n": "007", "d": date(2024, 12, 31), "p": 1.5},
            {"id": 2, "n": "", "d": None, "p": None},
        ],
    ),
    "repeated children": (
        "<o><t>1</t></o><o><t>2</t><u>x</u><t>3</t></o>",
        [{"t": [1], "u": None}, {"t": [2, 3], "u": "x"}],
    ),
    "text beside attributes": (
        '<o><p>5</p></o><o><p in="EUR">6</p></o><o><p>\n</p></o>',
        [{"p": {"in": None, "_text": 5}}, {"p": {"in": "EUR", "_text": 6}}, {"p": None}],
    ),
    "white space": (
        "<o><s>\n</s><n>\n</n></o><o><s>x</s><n>1</n></o>",
        [{"s": "\n", "n": None}, {"s": "x", "n": 1}],
    ),
    "nested": (
        "<o><a>\n <b><c>1</c></b>\n <b><c>2</c><c>3</c></b>\n</a></o>",
        [{"a": {"b": [{"c": [1]}, {"c": [2, 3]}]}}],
    ),
    "records of text": (
        '<w lang="en">one</w><w>two</w>',
        [{"lang": "en", "w": "one"}, {"lang": None, "w": "two"}],
    ),
    "an attribute and a child of one name": ('<o id="1"><id>2</id></o>', [{"@id": 1, "id": 2}]),
    "nil": (
        f'<o {XSI}><s xsi:nil="true"/><t xsi:type="xs:string">x</t></o><o><s>a</s></o>',
        [{"s": None, "t": "x"}, {"s": "a", "t": None}],
    ),
    "cdata and references": (
        '<o><s> <![CDATA[<"&>]]>&#233;&amp;<!-- x -->\\</s></o>',
        [{"s": ' <"&>é&\\'}],
    ),
    "mixed content": (
        '<o><p>a <b c="d">b &lt;</b><br/> c</p></o><o>loose<p>x</p></o>',
        [
            {"p": 'a <b c="d">b &lt;</b><br/> c', "_text": None},
            {"p": "x", "_text": "loose<p>x</p>"},
        ],
    ),
    "namespaces": (
        '<a:o xmlns:a="urn:a" xmlns:dc="urn:dc" a:id="1">'
        "<a:title>x</a:title><dc:title>y</dc:title></a:o>",
        [{"id": 1, "title": "x", "dc:title": "y"}],
    ),
}


@pytest.mark.parametrize("case", RECORDS)
def test_records(wharf, case):
    content, rows = RECORDS[case]
    assert rows_of(wharf, f"<root>{content}</root>") == rows


@pytest.mark.parametrize(
    "path", ["item", "channel/item", "/rss/channel/item", "//item", "/*/*/item"]
)
def test_record_path(wharf, path):
    content = "<rss><channel><title>t</title><item n='1'/><item n='2'/></channel></rss>"
    assert rows_of(wharf, content, "--record-path", path) == [{"n": 1}, {"n": 2}]


def test_a_path_that_is_not_there_shows_those_that_are(wharf):
    source = wharf.write("in.xml", "<a><b><c/></b></a>")
    assert "/a/b/c" in wharf.fail(source, "out.csv", "--record-path", "x")["hint"]


def test_late_shapes_hold_for_the_whole_file(wharf):
    early = "".join(f"<o><t>{i}</t></o>" for i in range(30000))
    rows = rows_of(
        wharf, f'<r>{early}<o new="y"><t>1</t><t k="v">2.5</t></o></r>', "--memory", "1MiB"
    )
    assert rows[:-1] == [{"t": [{"k": None, "_text": i}], "new": None} for i in range(30000)]
    assert rows[-1] == {"t": [{"k": None, "_text": 1}, {"k": "v", "_text": 2.5}], "new": "y"}


@pytest.mark.parametrize(
    ("declared", "actual"),
    [("windows-1252", "cp1252"), ("UTF-16", "utf-16"), ("utf-16", "utf-8"), ("UTF-8", "utf-8-sig")],
)
def test_encodings(wharf, declared, actual):
    content = f'<?xml version="1.0" encoding="{declared}"?>\r\n<r><o s="€é"/></r>'
    assert rows_of(wharf, content.encode(actual)) == [{"s": "€é"}]


def test_entities_that_the_file_declares(wharf):
    content = '<!DOCTYPE r SYSTEM "none.dtd" [<!ENTITY e "é">]><r><o a="&e;&lt;"><b>&e;</b></o></r>'
    assert rows_of(wharf, content) == [{"a": "é<", "b": "é"}]


LAUGHS = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
REFUSED = {
    "bomb": (f'<!DOCTYPE r [<!ENTITY e0 "ha">{LAUGHS}]>\n<r><o>&e12;</o></r>', "expand past"),
    "external": (
        '<!DOCTYPE r [<!ENTITY e SYSTEM "own.txt">]>\n<r><o>&e;</o></r>',
        "external entity",
    ),
    "undeclared": ('<!DOCTYPE r SYSTEM "own.txt">\n<r><o>&e;</o></r>', "does not declare"),
    "undeclared in a tag": (
        '<!DOCTYPE r SYSTEM "own.txt">\n<r><o a="&e;"/></r>',
        "does not declare",
    ),
    "deep": ("<r>\n" + "<a>" * 100_000, "deeper"),
    "cut off": ("<r>\n<o a='1'/><o a='2'/>", "cut off"),
    "mismatched": ("<r>\n<o></p></r>", "well-formed"),
    "not utf-8": ("<r>\n<o a='é'/></r>".encode("latin-1"), "encoding"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(wharf, case):
    content, cause = REFUSED[case]
    wharf.write("own.txt", '<!ENTITY e "private">')
    error = wharf.fail(wharf.write("in.xml", content), "out.csv", "--on-invalid", "drop")
    assert cause in error["message"]
    assert error["line"] == 2


def test_it_is_not_written(wharf):
    assert (
        "not written" in wharf.fail(wharf.write("in.csv", "a\n1\n"), "out.xml", status=2)["message"]
    )
