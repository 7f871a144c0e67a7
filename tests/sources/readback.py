"""Independent readings of what an export wrote."""

import pyarrow.parquet as pq


def through_parquet(wharf, source, *options, **keywords):
    """Exports `source` into a new Parquet file, and returns it as an Arrow table."""
    wharf.export(source, "out.parquet", "--mode", "overwrite", *options, **keywords)
    return pq.read_table(wharf.folder / "out.parquet")


def columns_of(wharf, content, *options):
    """The values that a CSV file of this content exports, by column name."""
    return through_parquet(wharf, wharf.write("in.csv", content), *options).to_pydict()


def place_of(error):
    return tuple(error.get(part) for part in ("source", "line", "column", "value"))
