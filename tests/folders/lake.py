"""Independent readings of a folder."""

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds


def export(wharf, text, *options, target="lake/", **keywords):
    """Exports CSV text. Returns the report."""
    return wharf.export(wharf.write("in.csv", text).name, target, *options, **keywords)


def refusal(wharf, text, *options, status=1, **keywords):
    return export(wharf, text, *options, status=status, **keywords)["error"]


def rows(wharf, *keys):
    """The rows of the Parquet files in lake/, in order of id, with `keys` as text."""
    partitioning = ds.partitioning(pa.schema([(key, pa.string()) for key in keys]), flavor="hive")
    table = ds.dataset(wharf.folder / "lake", partitioning=partitioning).to_table().sort_by("id")
    return list(zip(*table.to_pydict().values(), strict=True))


def query(wharf, sql):
    """Runs SQL in which `lake` is the Parquet files in lake/."""
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.read_parquet(f"{wharf.folder}/lake/**/*.parquet", hive_partitioning=True).to_view(
            "lake"
        )
        return database.execute(sql).fetchall()


def tree(wharf):
    """The content of each file in lake/, hidden ones too."""
    lake = wharf.folder / "lake"
    files = [path for path in sorted(lake.rglob("*")) if path.is_file()]
    return {str(path.relative_to(lake)): path.read_bytes() for path in files}


def hidden(wharf):
    return [path.name for path in (wharf.folder / "lake").rglob("[_.]*")]
