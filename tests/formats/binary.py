"""What the tests of the binary formats share."""

import csv
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq


def texts_of(wharf, source, *options):
    """The columns of `source` as CSV spells them, by name."""
    wharf.export(source, "out.csv", "--mode", "overwrite", *options)
    with open(wharf.folder / "out.csv", newline="", encoding="utf-8") as file:
        return {name: values for name, *values in zip(*csv.reader(file), strict=True)}


def export_table(wharf, table, target, *options):
    pq.write_table(table, wharf.folder / "in.parquet")
    wharf.export("in.parquet", target, "--mode", "overwrite", *options)
    return wharf.folder / target


def varied_table(rows):
    """Columns whose runs, ranges, repeats and NULLs change along the way."""
    chance = random.Random(rows)

    def integers():
        values = []
        while len(values) < rows:
            count, top = chance.randrange(1, 700), 2 ** chance.randrange(1, 64)
            some = [chance.randrange(-top, top) for _ in range(count)]
            spiked = [v if i % 50 == 7 else v % 9 for i, v in enumerate(some)]
            series = range(some[0] // 2, some[0] // 2 + 3 * count, 3)
            values += chance.choice([some, sorted(some), spiked, series, some[:1] * count])
        return values[:rows]

    numbers = integers()
    holed = [None if rows // 3 < i < rows // 2 and i % 3 else n for i, n in enumerate(numbers)]

    def each(make):
        return [None if n is None else make(n) for n in holed]

    return pa.table(
        {
            "dense": numbers,
            "holed": holed,
            "flag": each(lambda n: n % 3 == 0),
            "float": each(lambda n: n % 9973 / 7),
            "late": [f"é{i % 5 if i < rows // 2 else i:030}" for i in range(rows)],
            "word": each(lambda n: "ab\0" * (n % 4)),
            "day": each(lambda n: date(1950, 1, 1) + timedelta(n % 40_000)),
            "at": each(lambda n: datetime(1960, 1, 1) + timedelta(microseconds=n % 10**15)),
            "amount": pa.array(each(lambda n: Decimal(n).scaleb(-3)), pa.decimal128(25, 3)),
            "lists": each(lambda n: [{"k": [n, None][: n % 3]}, None][: n % 5]),
        }
    )


def assert_damage_is_reported(wharf, name, whole):
    """No cut gives a result, and no changed byte a crash."""
    chance = random.Random(len(whole))
    for size in [1, len(whole) - 1, *chance.sample(range(1, len(whole)), 6)]:
        assert wharf.fail(wharf.write(name, whole[:size]).name, "cut.csv")["source"] == name
    for at in chance.sample(range(len(whole)), 25):
        wharf.write(name, whole[:at] + bytes([chance.randrange(256)]) + whole[at + 1 :])
        result = wharf.run("export", name, "out.csv", "--mode", "overwrite")
        assert result.returncode == 0 or (result.returncode == 1 and name in result.stderr), at
