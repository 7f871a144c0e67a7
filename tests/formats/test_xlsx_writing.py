"""What openpyxl finds in the workbooks that are written."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.escape import unescape

from tests.program import rejects_of
from tests.sources.readback import through_parquet


def cells(wharf, columns, *options):
    pq.write_table(pa.table(columns), wharf.folder / "t.parquet")
    wharf.export("t.parquet", "t.xlsx", "--mode", "overwrite", *options)
    return list(openpyxl.load_workbook(wharf.folder / "t.xlsx").active.columns)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (
            [-999_999_999_999_999, 10**15 + 1, None, 0],
            [-999_999_999_999_999, str(10**15 + 1), None, 0],
        ),
        ([Decimal("12.50"), Decimal("12345678901234.56")], [12.5, "12345678901234.56"]),
        ([0.1 + 0.2, 1e300, float("inf"), 5e-324], [0.1 + 0.2, 1e300, "Infinity", "5e-324"]),
        ([True, False], [True, False]),
        ([date(1900, 3, 1), date(1900, 2, 28)], [datetime(1900, 3, 1), "1900-02-28"]),
        (
            [datetime(9999, 12, 31, 23, 59, 59, 999_000), datetime(2024, 1, 1, 0, 0, 0, 1)],
            [datetime(9999, 12, 31, 23, 59, 59, 999_000), "2024-01-01 00:00:00.000001"],
        ),
        ([datetime(2024, 1, 1, tzinfo=UTC)], ["2024-01-01 00:00:00+00:00"]),
        ([time(0), time(12, 0, 1)], [time(0), time(12, 0, 1)]),
        ([b"\0\xff"], ["\\x00ff"]),
        ([[1, 2]], ["[1,2]"]),
    ],
)
def test_a_value_is_a_cell_of_its_kind_or_else_its_exact_text(wharf, values, expected):
    (column,) = cells(wharf, {"v": values})
    assert [cell.value for cell in column] == ["v", *expected]


def test_mixed_cells_read_back_as_their_type(wharf):
    columns = {
        "n": [1, 2**63 - 1, None],
        "f": [1.0, float("-inf"), None],
        "d": [date(1, 1, 1), date(2024, 1, 1), None],
        "s": ["", "12", None],
    }
    cells(wharf, columns)
    read = through_parquet(wharf, "t.xlsx")
    assert read.to_pydict() == columns


@pytest.mark.parametrize("options", [[], ["--spreadsheet-safe"]])
def test_text_never_becomes_a_formula(wharf, options):
    (column,) = cells(wharf, {"=A1": ["=1+1", "@x", "007"]}, *options)
    assert [(cell.value, cell.data_type) for cell in column] == [
        (text, "s") for text in ("=A1", "=1+1", "@x", "007")
    ]


PIECES = [
    "_x0041",
    "_",
    "\0",
    "\1",
    "\r",
    "\n",
    "\t",
    " ",
    "&",
    "<",
    "]]>",
    "\uffff",
    "\ufeff",
    "𝄞",
]


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), min_size=1))
def test_any_text_is_kept(wharf, texts):
    (column,) = cells(wharf, {"v": texts})
    assert [unescape(cell.value) for cell in column[1:]] == texts
    assert through_parquet(wharf, "t.xlsx")["v"].to_pylist() == texts


def test_a_text_too_long_for_a_cell_is_invalid(wharf):
    wharf.write("t.csv", "\n".join(["v", "é" * 32_767, "x" * 32_768, "𝄞" * 16_384]))
    report = wharf.export("t.csv", "t.xlsx", "--on-invalid", "drop")
    assert [reject["line"] for reject in rejects_of(report)] == [3, 4]


def test_batches_keep_their_order(wharf):
    ids = list(range(20_000))
    (column,) = cells(wharf, {"v": ids}, "--memory", "2MiB", "--to-no-header")
    assert [cell.value for cell in column] == ids


def test_more_rows_than_a_sheet_takes_are_refused(wharf):
    wharf.write("t.csv", "v\n" + "1\n" * 1_048_576)
    assert wharf.fail("t.csv", "t.xlsx")["code"] == "limit"
    assert not (wharf.folder / "t.xlsx").exists()
    wharf.export("t.csv", "t.xlsx", "--to-no-header")
    assert wharf.inspect("t.xlsx", "--no-header")["rows"] == 1_048_576


def test_rows_without_values_read_back(wharf):
    columns = {"a": [None, "x", "", None], "b": [None, "y", "", None]}
    cells(wharf, columns)
    assert through_parquet(wharf, "t.xlsx").to_pydict() == columns
