"""Which combinations are timed."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from itertools import product

FILES = ("csv", "jsonl", "parquet", "orc", "avro", "arrow")
DATABASES = ("postgres", "mysql", "sqlite")
SOURCES = (*FILES, "s3", *DATABASES, "odbc", "hive")
SINKS = (*FILES, "folder", "s3", "hyper", *DATABASES, "odbc", "hive")
MAIN_SINKS = ("csv", "parquet", *DATABASES)
EDGES = ("ten", "single", "thousand", "prose", "lists", "decimals", "keys")
#: Under "upsert" and "update" one row in twenty differs, and under this all do.
REWRITE = "rewrite"
KEYED = ("upsert", REWRITE, "update")


@dataclass(frozen=True)
class Cell:
    group: str
    source: str
    sink: str
    shape: str = "mixed"
    mode: str = "append"
    interface: str = "command"

    def words(self) -> set[str]:
        return {*astuple(self), f"from-{self.source}", f"into-{self.sink}"}

    def __str__(self) -> str:
        via = "" if self.interface == "command" else f", by {self.interface}"
        return f"{self.shape}: {self.source} to {self.sink}, {self.mode}{via}"


def cells() -> Iterator[Cell]:
    """Every source meets every sink. Each other axis is crossed with the ends that it bears on."""
    for source, sink in product(SOURCES, SINKS):
        yield Cell("ends", source, sink)
    for shape in EDGES:
        yield from (Cell("shapes", "csv", sink, shape) for sink in MAIN_SINKS[1:])
        yield from (Cell("shapes", "parquet", sink, shape) for sink in ("csv", "postgres"))
        yield from (Cell("shapes", source, "csv", shape) for source in DATABASES)
    yield from (Cell("shapes", "csv", sink, "invalid") for sink in MAIN_SINKS[1:])
    for sink in ("csv", "parquet", "folder", "s3", "hyper", "hive"):
        yield Cell("modes", "csv", sink, mode="overwrite")
    for sink, mode in product((*DATABASES, "odbc"), ("overwrite", "recreate", *KEYED)):
        yield Cell("modes", "csv", sink, mode=mode)
    for sink, shape in product(DATABASES, ("ten", "keys", "thousand", "prose")):
        yield from (Cell("modes", "csv", sink, shape, mode) for mode in ("overwrite", "upsert"))
    for sink, shape, interface in product(MAIN_SINKS, ("ten", "mixed"), ("job", "rest")):
        yield Cell("interfaces", "csv", sink, shape, interface=interface)
    for far, shape in product(("far-postgres", "far-mysql"), ("ten", "mixed")):
        yield Cell("far", far, "csv", shape)
        yield from (Cell("far", "csv", far, shape, m) for m in ("append", "overwrite", "upsert"))
