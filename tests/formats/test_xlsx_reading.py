"""Workbooks as openpyxl and XlsxWriter save them, and as the standard allows."""

import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.program import rejects_of
from tests.sources.readback import through_parquet

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
SHEET = "xl/worksheets/sheet1.xml"


def save(wharf, rows, edit=lambda book: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save(wharf.folder / "t.xlsx")


def replace_parts(wharf, parts):
    path = wharf.folder / "t.xlsx"
    with zipfile.ZipFile(path) as old:
        parts = {name: old.read(name) for name in old.namelist()} | parts
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in parts.items():
            new.writestr(name, content)


def save_xml(wharf, rows):
    """A sheet with the header "v" and these rows."""
    save(wharf, [])
    header = '<row><c t="inlineStr"><is><t>v</t></is></c></row>'
    sheet = f'<worksheet xmlns="{MAIN}"><sheetData>{header}{rows}</sheetData></worksheet>'
    replace_parts(wharf, {SHEET: sheet})


def read(wharf, *options):
    return through_parquet(wharf, "t.xlsx", *options).to_pydict()


VALUES = {
    "integer": [1, -123456789012345, None],
    "float": [0.1, 1.234, 1e-9],
    "boolean": [True, None, False],
    "day": [date(2024, 2, 29), date(1904, 1, 2), date(9999, 12, 31)],
    "moment": [datetime(2024, 1, 1), datetime(2038, 1, 19, 3, 14, 7, 999_000), None],
    "code": ["007", "12345", "1E3"],
    "text": [" a & <b> ", "two\nlines", "港𝄞"],
}


@pytest.mark.parametrize("from_1904", [False, True])
def test_values_from_openpyxl(wharf, from_1904):
    def edit(book):
        if from_1904:
            book.epoch = CALENDAR_MAC_1904

    save(wharf, [list(VALUES), *zip(*VALUES.values(), strict=True)], edit)
    assert read(wharf) == VALUES


@pytest.mark.parametrize("inline", [False, True])
def test_strings_and_cached_values_from_xlsxwriter(wharf, inline):
    texts = ["a\1b\rc", "_x0041_", "=1+1", "bold and plain", "cached"]
    with xlsxwriter.Workbook(wharf.folder / "t.xlsx", {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        for row, text in enumerate(["v", *texts[:3]]):
            sheet.write_string(row, 0, text)
            sheet.write_formula(row, 1, "=X1", None, ["n", 2.5, "", 4][row] or 3)
        sheet.write_rich_string(4, 0, book.add_format({"bold": True}), "bold", " and plain")
        sheet.write_formula(5, 0, "=X2", None, "cached")
    assert read(wharf) == {"v": texts, "n": [2.5, 3, 4, None, None]}


@pytest.mark.parametrize(
    ("number", "code", "text"),
    [
        (1, "yyyy-mm-dd", "1900-01-01"),
        (59, "d/m/yy", "1900-02-28"),
        (61, "mm-dd-yy", "1900-03-01"),
        (45000.5, "[$-409]mmmm d, yyyy;@", "2023-03-15 12:00:00"),
        (0.75, "h:mm AM/PM", "18:00:00"),
        (1.5, "[h]:mm", "36:00:00"),
        (1, "h:mm", "24:00:00"),
        (45000.5, "h:mm", "2023-03-15 12:00:00"),
        (45000.5, "dd.mm.yyyy hh:mm:ss,000", "2023-03-15 12:00:00"),
        (45000, '0 "days"', "45000"),
        (45000, "[Red]#,##0\\ \\m;[Blue]0", "45000"),
        (0.25, "0.00%", "0.25"),
        (12, "0.00E+00", "12"),
    ],
)
def test_the_number_format_says_what_a_number_is(wharf, number, code, text):
    save(wharf, [["v"], [number]], lambda book: setattr(book.active["A2"], "number_format", code))
    assert wharf.run("export", "t.xlsx", "-").stdout == f"v\n{text}\n"


def test_times_and_durations(wharf):
    save(wharf, [["t", "d"], [time(23, 59, 59), timedelta(hours=100, seconds=1)]])
    assert read(wharf, "--type", "t=time") == {"t": [time(23, 59, 59)], "d": ["100:00:01"]}


def test_cells_without_a_value_are_never_null_unasked(wharf):
    rows = [["id", "v"], [1, 5], [2, "#N/A"], [3, "=B2*2"], [4, 60]]
    save(wharf, rows, lambda book: setattr(book.active["B5"], "number_format", "yyyy-mm-dd"))
    error = wharf.fail("t.xlsx", "out.csv")
    assert error["column"] == "v"
    assert "B3" in error["reason"]
    assert "--null '#N/A'" in error["hint"]
    report = wharf.export("t.xlsx", "out.csv", "--null", "#N/A", "--on-invalid", "drop")
    assert (wharf.folder / "out.csv").read_text() == "id,v\n1,5\n2,\n"
    formula, leap_day = (reject["reason"] for reject in rejects_of(report))
    assert "B4 has a formula" in formula
    assert "B5 is shown as a date" in leap_day
    assert read(wharf, "--columns", "id") == {"id": [1, 2, 3, 4]}


def test_a_number_cell_ignores_the_decimal_mark_of_texts(wharf):
    save(wharf, [["v"], [1.234], ["2,5"], ["1.234"]])
    assert read(wharf, "--type", "v=float", "--decimal-mark", ",") == {"v": [1.234, 2.5, 1234]}


TABLE = [["id", "name"], [1, "a"], [2, None]]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([["Report"], *TABLE], []),
        ([["Report"], [], *([None, None, *row] for row in TABLE)], []),
        ([[], TABLE[0], [], TABLE[1], [None, " "], TABLE[2]], []),
        ([["x", "y"], [], *TABLE], ["--skip-lines", 1]),
        ([*TABLE, [], ["Total", 3, "of 9"], [""]], ["--skip-footer", 1]),
        ([TABLE[0], [1, " a "], [2, "n/a "]], ["--trim", "--null", "n/a"]),
    ],
)
def test_layouts_give_the_same_table(wharf, rows, options):
    save(wharf, rows)
    assert read(wharf, *options) == {"id": [1, 2], "name": ["a", None]}


def test_without_a_header(wharf):
    save(wharf, [[1], [2, None, "x"]])
    assert list(read(wharf, "--no-header").values()) == [[1, 2], [None, None], [None, "x"]]


def test_sheets_by_name_and_number(wharf):
    def edit(book):
        book.create_sheet("2024").append(["second"])
        book.create_sheet("Notes", 0).sheet_state = "hidden"

    save(wharf, [["first"]], edit)
    (note,) = wharf.export("t.xlsx", "out.csv")["notes"]
    assert all(word in note for word in ("Sheet", "Notes", "2024", "--sheet"))
    for choice, name in [("sheet", "first"), (2, "first"), (3, "second"), (2024, "second")]:
        assert list(read(wharf, "--sheet", choice)) == [name]
    assert "2024" in wharf.fail("t.xlsx", "x.csv", "--sheet", 4)["hint"]
    assert "is empty" in wharf.fail("t.xlsx", "x.csv", "--sheet", "Notes")["reason"]


def test_a_late_cell_widens_its_column_and_errors_name_their_row(wharf):
    rows = "".join(f"<row><c><v>{i}</v></c></row>" for i in range(30_000))
    save_xml(wharf, rows + '<row r="99000"><c t="str"><v>x</v></c></row>')
    expected = [*map(str, range(30_000)), *[None] * 68_998, "x"]
    assert read(wharf, "--memory", "1MiB") == {"v": expected}
    save_xml(wharf, rows + '<row><c r="C30002"><v>1</v></c></row>')
    assert "C30002" in wharf.fail("t.xlsx", "out.csv", "--memory", "1MiB")["reason"]


def test_xml_in_all_its_spellings(wharf):
    row = """<!-- <x:row><x:c><x:v>9</x:v></x:c></x:row> --><x:row spans='1:1' note="a>b">
      <x:c t = 'inlineStr' ><x:is>
      <x:r><x:rPr><x:b/></x:rPr><x:t>&#x41;&#66;<![CDATA[<x:row>]]></x:t>
      </x:r><x:rPh><x:t>hint</x:t></x:rPh><x:r><x:t>_xD834__xDD1E__xD834_</x:t></x:r></x:is></x:c>
      <x:c><x:v>0.10000000000000001</x:v></x:c><x:c t="d"><x:v>2024-01-31</x:v></x:c></x:row >"""
    sheet = f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{row * 900}</x:sheetData></x:worksheet>'
    save(wharf, [])
    replace_parts(wharf, {SHEET: sheet.encode("utf-16")})
    assert list(read(wharf, "--no-header", "--memory", "1MiB").values()) == [
        [value] * 900 for value in ("AB<x:row>𝄞_xD834_", 0.1, date(2024, 1, 31))
    ]


def test_shared_strings_past_what_is_kept_in_memory(wharf):
    texts = [f"{i} " + "x" * 30_000 for i in range(1200)]
    with xlsxwriter.Workbook(wharf.folder / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["v", *texts])
    assert read(wharf) == {"v": texts}


@pytest.mark.parametrize(
    "rows",
    [
        "<row><c><v>1</v></c>",
        "<row><c><v>1</c></row>",
        "<row><c><v>one</v></c></row>",
        '<row><c t="s"><v>5</v></c></row>',
        '<row><c t="str"><v>&bomb;</v></c></row>',
        '<row r="1"/>',
        '<row r="4000000000"/>',
        '<row><c r="B2"/><c r="A2"/></row>',
        '<row><c r="XFE2"/></row>',
        "</sheetData><row/>",
        "<!-- <row/>",
    ],
)
def test_a_damaged_sheet_is_an_error(wharf, rows):
    save_xml(wharf, rows)
    assert "not a sound workbook" in wharf.fail("t.xlsx", "out.csv")["reason"]


def test_a_sheet_that_ends_early_is_an_error(wharf):
    save(wharf, [])
    replace_parts(wharf, {SHEET: "<worksheet><sheetData><row><c><v>1</v></c></row>"})
    assert "cut off" in wharf.fail("t.xlsx", "out.csv")["reason"]


@pytest.mark.parametrize("part", [SHEET, "xl/workbook.xml", "xl/styles.xml"])
def test_entities_are_refused(wharf, part):
    save(wharf, [["v"]])
    replace_parts(wharf, {part: '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'})
    assert "DOCTYPE" in wharf.fail("t.xlsx", "out.csv")["reason"]
