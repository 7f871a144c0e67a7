"""Shapes at the edges of what tables look like. The first column of each can be its key."""

from dataclasses import replace

from bench.data import Column, Shape, mixed_columns, random, with_digits_for_booleans, words


def _long_decimal(seed: int) -> str:
    whole = f"{random(seed, 10**14)}::hugeint * {10**14} + {random(seed + 1, 10**14)}"
    return f"({whole})::numeric(38,9) + {random(seed + 2, 10**9)} * 0.000000001"


def edge_shapes(rows: int) -> dict[str, Shape]:
    """`rows` is the size of the mixed shape; most others come to about as many bytes."""
    mixed = with_digits_for_booleans(Shape("", 0, mixed_columns(7000))).columns
    key = mixed[0]
    # MySQL's rows have room for this many columns only if they are small.
    thousand = [Column(f"c{n}", "integer", random(n, 10 ** (1 + n % 7))) for n in range(999)]
    prose = Column("body", "text", f"""{words(1, 200, 1500)} || ', "sic"' || chr(10) || i""")
    pairs = f"lambda a: list_transform(range(1 + a), lambda b: {random('a * 5 + b', 10**5)})"
    lists = [
        Column("grid", "integer[][]", f"list_transform(range(1 + {random(2, 4)}), {pairs})"),
        Column("tags", "text[]", f"string_split({words(3, 1, 6)}, ' ')"),
    ]
    decimals = [Column(f"d{n}", "numeric(38,9)", _long_decimal(10 * n)) for n in range(3)]
    listed = [
        Shape("mixed", rows, mixed),
        Shape("ten", 10, mixed),
        Shape("single", 5 * rows, [key]),
        Shape("thousand", rows // 50, [key, *thousand]),
        Shape("prose", rows // 40, [key, prose]),
        Shape("lists", rows, [key, *lists]),
        Shape("decimals", rows, [key, *decimals]),
        Shape("keys", rows, [Column("id", "varchar(32)", "md5(i::text)"), *mixed[1:]]),
        Shape("invalid", rows, mixed),
    ]
    return {shape.name: replace(shape, name=f"edge-{shape.name}") for shape in listed}


def outdated(shape: Shape, percent: int) -> Shape:
    """What a target held before: in `percent` of the rows, the last column is NULL."""
    *others, last = shape.columns
    value = f"CASE WHEN {random(97, 100)} >= {percent} THEN {last.expression} END"
    columns = [*others, replace(last, expression=value)]
    return Shape(f"{shape.name}-old-{percent}", shape.rows, columns)


def spoiled(shape: Shape) -> Shape:
    """The same rows, and among them one in ten whose second value is no number."""
    # The valid rows are numbered without the invalid ones.
    columns = [
        replace(c, expression=f"list_transform([i - i // 10], lambda i: {c.expression})[1]")
        for c in shape.columns
    ]
    value = f"CASE WHEN i % 10 = 9 THEN 'n/a' ELSE ({columns[1].expression})::text END"
    columns[1] = Column(columns[1].name, "text", value)
    return Shape(f"{shape.name}-spoiled", shape.rows + shape.rows // 9, columns)
