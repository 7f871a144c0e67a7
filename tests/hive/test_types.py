"""Every cell of the table of type mappings, in every format, as the server reads it back."""

import base64
import random
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest

from tests.hive.database import FORMATS, ON_ONE_SERVER, STORED_AS
from tests.program import rejects_of
from tests.sinks.runs import write_parquet

pytestmark = ON_ONE_SERVER

NOON = datetime(2024, 3, 1, 12, 30, 5, 250000)
NOON_TEXT = "2024-03-01 12:30:05.250000"
NOON_MILLISECONDS = 1709296205250
PRICE = pa.decimal128(12, 2)
LISTS = pa.list_(pa.list_(pa.int32()))
PLACE = pa.struct([("City", pa.string()), ("since", pa.date32())])
TALLY = pa.map_(pa.string(), pa.float64())

#: The source's type and value; then the type and value in a new table, and under the external
#: profile where those differ.
NEW = {
    "text": (pa.string(), "é\t😀", "string", "é\t😀"),
    "flag": (pa.bool_(), True, "boolean", True),
    "single": (pa.float32(), 0.5, "double", Decimal("0.5")),
    "small": (pa.int8(), -128, "bigint", -128),
    "day": (pa.date32(), NOON.date(), "date", "2024-03-01", "bigint", 1709251200000),
    "local": (pa.timestamp("us"), NOON, "timestamp", NOON_TEXT, "bigint", NOON_MILLISECONDS),
    "instant": (
        pa.timestamp("us", "UTC"),
        NOON,
        "timestamp",
        NOON_TEXT,
        "bigint",
        NOON_MILLISECONDS,
    ),
    "price": (PRICE, Decimal("-12.50"), "decimal(12,2)", Decimal("-12.50")),
    "wide": (pa.decimal256(39, 1), Decimal("1.5"), "string", "1.5"),
    "big": (pa.uint64(), 2**64 - 1, "string", str(2**64 - 1), "decimal(38,0)", 2**64 - 1),
    "bytes": (pa.binary(), b"\0\xff\n", "binary", "AP8K"),
    "lists": (LISTS, [[1, None], [], [3]], "array<array<bigint>>", [[1, None], [], [3]]),
    "times": (
        pa.list_(pa.timestamp("ms")),
        [NOON],
        "array<timestamp>",
        [NOON_TEXT],
        "array<bigint>",
        [NOON_MILLISECONDS],
    ),
    "place": (
        PLACE,
        {"City": "a\2b"},
        "struct<City:string,since:date>",
        {"City": "a\2b", "since": None},
        "struct<City:string,since:bigint>",
        {"City": "a\2b", "since": None},
    ),
    "tally": (TALLY, [("k", 1.5)], "map<string,double>", {"k": Decimal("1.5")}),
}

#: The source's type, the column's, a value that fits, how it reads, and one that does not fit.
ACCEPTED = [
    (pa.string(), "double", "1.5", Decimal("1.5"), "one"),
    (pa.string(), "decimal(5,2)", "1.5", Decimal("1.5"), "1.005"),
    (pa.string(), "varchar(3)", "é中😀", "é中😀", "abcd"),
    (pa.float64(), "float", 0.25, Decimal("0.25"), 1e300),
    (pa.float64(), "decimal(5,2)", 0.25, Decimal("0.25"), float("nan")),
    (pa.float64(), "string", 0.1, "0.1", None),
    (pa.float64(), "varchar(3)", 0.1, "0.1", 0.125),
    (pa.int64(), "tinyint", -128, -128, 128),
    (pa.int64(), "smallint", 32767, 32767, 32768),
    (pa.int64(), "int", 2**31 - 1, 2**31 - 1, 2**31),
    (pa.int64(), "float", 1024, 1024, 2**24 + 1),
    (pa.int64(), "double", 2**53, 2**53, 2**53 + 1),
    (pa.int64(), "decimal(5,2)", 999, 999, 1000),
    (pa.int64(), "string", -7, "-7", None),
    (pa.int64(), "varchar(3)", 999, "999", 1000),
    (pa.timestamp("us"), "date", datetime(2024, 3, 1), "2024-03-01", NOON),
    (pa.date32(), "timestamp", NOON.date(), "2024-03-01 00:00:00.000000", None),
    (pa.date32(), "string", NOON.date(), "2024-03-01 00:00:00", None),
    (pa.timestamp("us", "UTC"), "string", NOON, "2024-03-01 12:30:05.250", None),
    (pa.timestamp("us"), "varchar(19)", NOON.replace(microsecond=0), "2024-03-01 12:30:05", NOON),
    (PRICE, "decimal(3,1)", Decimal("12.50"), Decimal("12.5"), Decimal("12.55")),
    (PRICE, "string", Decimal("12.50"), "12.50", None),
    (PRICE, "varchar(4)", Decimal("1.50"), "1.50", Decimal("12.50")),
    (pa.uint64(), "bigint", 2**63 - 1, 2**63 - 1, 2**63),
    (pa.uint64(), "decimal(38,0)", 2**64 - 1, 2**64 - 1, None),
    (pa.uint64(), "varchar(3)", 999, "999", 1000),
    (pa.list_(pa.int64()), "array<tinyint>", [1, 2], [1, 2], [1, 128]),
    (pa.list_(pa.string()), "array<varchar(1)>", ["a", "b"], ["a", "b"], ["a", "bc"]),
]

REFUSED = [
    (pa.string(), "1", "int"),
    (pa.string(), "true", "boolean"),
    (pa.string(), "2024-03-01", "date"),
    (pa.bool_(), True, "string"),
    (pa.bool_(), True, "int"),
    (pa.float64(), 1.0, "bigint"),
    (pa.int64(), 1, "boolean"),
    (pa.date32(), NOON.date(), "bigint"),
    (PRICE, Decimal(1), "double"),
    (PRICE, Decimal(1), "bigint"),
    (pa.uint64(), 1, "int"),
    (pa.uint64(), 1, "decimal(20,2)"),
    (pa.list_(pa.int64()), [1], "string"),
    (pa.list_(pa.float64()), [1.0], "array<int>"),
]


@pytest.mark.parametrize("profile", ["native", "external"])
@pytest.mark.parametrize("stored", FORMATS)
def test_a_new_table(wharf, hive, stored, profile):
    columns = {name: pa.array([cell[1], None], cell[0]) for name, cell in NEW.items()}
    source = write_parquet(wharf, id=[1, 2], **columns)
    options = ["--to-format", stored, "--type-profile", profile, "--verify"]
    hive.load(source, *options)
    expected = {name: c[-2:] if profile == "external" else c[2:4] for name, c in NEW.items()}
    assert hive.types() == {"id": "bigint"} | {name: cell[0] for name, cell in expected.items()}
    # The table takes again what it was made from.
    hive.load(source, *options, "--mode", "overwrite")
    assert hive.rows() == [(1, *(c[1] for c in expected.values())), (2, *[None] * len(NEW))]


@pytest.mark.parametrize("stored", FORMATS)
def test_an_existing_table(wharf, hive, stored):
    # Avro has no small integers.
    cells = [
        c for c in ACCEPTED if stored != "avro" or ("tiny" not in c[1] and "small" not in c[1])
    ]
    definition = ", ".join(f"c{number} {cell[1]}" for number, cell in enumerate(cells))
    hive.run(f"CREATE TABLE t (id int, {definition}) STORED AS {STORED_AS[stored]}")
    columns = {f"c{n}": pa.array([cell[2], cell[4]], cell[0]) for n, cell in enumerate(cells)}
    report = hive.load(
        write_parquet(wharf, id=[1, 2], **columns), "--on-invalid", "null", "--verify"
    )
    assert hive.rows() == [(1, *(cell[3] for cell in cells)), (2, *[None] * len(cells))]
    misfits = [f"c{number}" for number, cell in enumerate(cells) if cell[4] is not None]
    assert [(entry["line"], entry["column"]) for entry in rejects_of(report)] == [
        (2, name) for name in misfits
    ]


def test_a_pair_that_is_not_allowed_fails_the_plan(wharf, hive):
    definition = ", ".join(f"c{number} {cell[2]}" for number, cell in enumerate(REFUSED))
    hive.run(f"CREATE TABLE t ({definition}) STORED AS ORC")
    for number, (source_type, value, column_type) in enumerate(REFUSED):
        error = hive.refusal(write_parquet(wharf, **{f"c{number}": pa.array([value], source_type)}))
        assert (error["code"], error["column"]) == ("schema_mismatch", f"c{number}")
        assert error["reason"].endswith(f"cannot become {column_type}")
    # Text without a type is parsed into any column.
    hive.load("c0,c1,c2\n1,yes,2024-03-01\n")
    assert [row[:3] for row in hive.rows()] == [(1, True, "2024-03-01")]


def test_a_date_pattern_spells_dates_in_text(wharf, hive):
    hive.run("CREATE TABLE t (at string, kept timestamp) STORED AS TEXTFILE")
    hive.load(write_parquet(wharf, at=[NOON], kept=[NOON]), "--date-pattern", "dd.MM.yyyy")
    assert hive.rows() == [("01.03.2024", NOON_TEXT)]


@pytest.mark.parametrize("stored", FORMATS)
def test_a_time_arrives_unchanged_or_is_invalid(wharf, hive, stored):
    times = [
        datetime.min,
        datetime(1500, 3, 1, 1, 2, 3),
        datetime(1582, 10, 10),
        datetime(1899, 12, 31, 23, 59, 59, 5000),
        datetime(1969, 12, 31, 23, 59, 58, 500000),
        datetime(1969, 12, 31, 23, 59, 59, 500000),
        datetime(2024, 3, 1, 0, 0, 0, 1),
        datetime(9999, 12, 31, 23, 59, 59, 999000),
    ]
    source = write_parquet(wharf, id=range(8), at=times, day=[time.date() for time in times])
    hive.load(source, "--to-format", stored, "--on-invalid", "drop")
    invalid = {"text": [2], "orc": [2, 5], "parquet": [], "avro": [0, 1, 2, 6]}[stored]
    kept = [(number, time) for number, time in enumerate(times) if number not in invalid]
    assert hive.rows() == [(n, t.isoformat(" ", "microseconds"), str(t.date())) for n, t in kept]
    read = [
        (n, datetime.fromisoformat(at), date.fromisoformat(day)) for n, at, day in hive.extract()[0]
    ]
    assert read == [(number, time, time.date()) for number, time in kept]


@pytest.mark.parametrize("stored", FORMATS)
def test_random_values_come_back_by_every_way(wharf, hive, stored):
    dice = random.Random(stored)
    start = datetime(1900, 1, 1, tzinfo=timezone.utc)

    def decimals(precision, scale):
        limit = 10**precision - 1
        return pa.decimal128(precision, scale), lambda: Decimal(
            f"{dice.randint(-limit, limit)}e-{scale}"
        )

    def text():
        return "".join(dice.choices('a\\N"\n\r\t\0\1\2\3 é😀', k=dice.randrange(6)))

    makers = {
        "n": (pa.int64(), lambda: dice.randint(-(2**63), 2**63 - 1)),
        "f": (pa.float64(), lambda: dice.uniform(-1, 1) * 10.0 ** dice.randint(-300, 300)),
        "s": (pa.string(), text),
        "b": (pa.binary(), lambda: dice.randbytes(dice.randrange(5))),
        "at": (
            pa.timestamp("ms", "UTC"),
            lambda: start + timedelta(milliseconds=dice.randrange(10**13)),
        ),
        "texts": (pa.list_(pa.string()), lambda: [text() for _ in range(dice.choice([0, 2, 3]))]),
    } | {f"d{p}": decimals(p, s) for p, s in [(2, 2), (9, 0), (18, 5), (19, 19), (38, 10)]}
    columns = {
        name: [make() if dice.random() < 0.9 else None for _ in range(2000)]
        for name, (_, make) in makers.items()
    }
    arrays = {name: pa.array(columns[name], makers[name][0]) for name in columns}
    hive.load(write_parquet(wharf, id=range(2000), **arrays), "--to-format", stored, "--verify")

    def parsed(rows):
        parsers = {
            "f": float,
            "b": base64.b64decode,
            "at": lambda t: datetime.fromisoformat(t + "Z"),
        }
        return {
            name: [
                value if value is None or name not in parsers else parsers[name](value)
                for value in values
            ]
            for name, values in zip(columns, list(zip(*rows, strict=True))[1:], strict=True)
        }

    assert parsed(hive.rows()) == columns
    # The statistics in the files must not hide rows from a filter.
    late = [
        n
        for n, at in enumerate(columns["at"])
        if at and at.year >= 2200 and (columns["d18"][n] or 0) > 0
    ]
    assert [row[0] for row in hive.rows(where="at >= '2200-01-01' AND d18 > 0")] == late
    direct, is_served = hive.extract()
    assert (parsed(direct), is_served) == (columns, False)
    assert hive.extract("--query", "SELECT * FROM t", table=None)[0] == direct
