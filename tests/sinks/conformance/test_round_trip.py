"""Random values of every type come back from every sink as they went in."""

from datetime import timezone
from decimal import Decimal
from math import inf

import pyarrow as pa
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.sinks.runs import load, write_parquet

# An example is a whole export, so shrinking one would take minutes.
without_shrinking = settings(phases=[Phase.generate])


def decimals(precision, scale):
    """Runs of zeros and nines matter, since servers store digits in groups."""
    digits = st.text("0123456789", min_size=1, max_size=precision) | st.text(
        "09", min_size=1, max_size=precision
    )
    return st.builds(lambda sign, d: Decimal(f"{sign}{d}e{-scale}"), st.sampled_from("+-"), digits)


COLUMNS = [
    ("boolean", pa.bool_(), st.booleans()),
    ("integer", pa.int8(), st.integers(-128, 127)),
    ("integer", pa.int32(), st.integers(-(2**31), 2**31 - 1)),
    ("integer", pa.uint32(), st.integers(0, 2**32 - 1)),
    ("integer", pa.int64(), st.integers(-(2**63), 2**63 - 1)),
    ("big_integer", pa.uint64(), st.integers(0, 2**64 - 1)),
    ("float", pa.float64(), st.floats(allow_nan=False)),
    ("date", pa.date32(), st.dates()),
    ("time", pa.time64("us"), st.times()),
    ("timestamp", pa.timestamp("us"), st.datetimes()),
    ("timestamptz", pa.timestamp("us", "UTC"), st.datetimes(timezones=st.just(timezone.utc))),
    ("string", pa.string(), st.text(st.characters(codec="utf-8", exclude_characters="\0"))),
    ("binary", pa.binary(), st.binary()),
    ("uuid", pa.uuid(), st.uuids()),
]


def check_round_trip(wharf, target, field_types, arrow_types, rows):
    columns = {
        f"c{index}": pa.array([getattr(value, "bytes", value) for value in values], arrow_type)
        for index, (arrow_type, *values) in enumerate(zip(arrow_types, *rows, strict=True))
    }
    source = write_parquet(wharf, id=range(len(rows)), **columns)
    wharf.export(source, *target.arguments, "--mode", "recreate")
    expected = [(number, *row) for number, row in enumerate(rows)]
    assert target.rows("integer", *field_types) == expected


def rows_of(strategies):
    row = st.tuples(*(strategy | st.none() for strategy in strategies))
    return st.lists(row, min_size=8, max_size=20)


@without_shrinking
@given(rows=rows_of(values for _, _, values in COLUMNS))
def test_typed_values(wharf, target, rows):
    if not target.holds_infinity:
        rows = [[None if value in (inf, -inf) else value for value in row] for row in rows]
    field_types, arrow_types, _ = zip(*COLUMNS, strict=True)
    check_round_trip(wharf, target, field_types, arrow_types, rows)


@without_shrinking
@given(data=st.data())
def test_decimals_of_any_precision_and_scale(wharf, target, data):
    precisions = [4, 9, 15, 18, 19, 38, 76, data.draw(st.integers(1, 76))]
    shapes = [(precision, data.draw(st.integers(0, precision))) for precision in precisions]
    arrow_types = [(pa.decimal128 if p <= 38 else pa.decimal256)(p, s) for p, s in shapes]
    rows = data.draw(rows_of(decimals(*shape) for shape in shapes))
    check_round_trip(wharf, target, ["decimal"] * len(shapes), arrow_types, rows)


@without_shrinking
@given(values=st.lists(st.integers(-50, 50).flatmap(lambda s: decimals(60, s)), min_size=10))
def test_decimal_text_of_any_length(wharf, target, values):
    text = "id,v\n" + "".join(f"{number},{value:f}\n" for number, value in enumerate(values))
    options = ["--type", "v=big_decimal", "--decimal-mark", ".", "--mode", "recreate"]
    load(wharf, target, text, *options)
    assert target.rows("integer", "big_decimal") == list(enumerate(values))
