"""Every row of a large file is in exactly one share."""

import json

import fastavro
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest

from tests.cluster.runs import one_at_a_time, task_count
from tests.program import rejects_of

COUNT = 12_000
BAD = 11_000
ROWS = [{"id": n, "v": "x" if n == BAD else f"{n * 7919:020}"} for n in range(COUNT)]


def write_avro(path):
    fields = [{"name": "id", "type": "long"}, {"name": "v", "type": "string"}]
    with path.open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "row", "fields": fields}, ROWS)


def write_text(path):
    records = "".join(f"{row['id']};{row['v']}\r\n" for row in ROWS)
    path.write_bytes(f"\ufeffid;v\r\n{records}total;{COUNT}\r\n".encode())


WRITERS = {
    "csv": write_text,
    "jsonl": lambda path: path.write_text("".join(json.dumps(row) + "\n" for row in ROWS)),
    "avro": write_avro,
    "parquet": lambda path: pq.write_table(pa.Table.from_pylist(ROWS), path, row_group_size=1000),
    "orc": lambda path: orc.write_table(pa.Table.from_pylist(ROWS), path, stripe_size=10_000),
}


@one_at_a_time
@pytest.mark.usefixtures("cluster")
@pytest.mark.parametrize("kind", WRITERS)
def test_a_file_is_cut_between_rows(wharf, kind):
    WRITERS[kind](wharf.folder / f"in.{kind}")
    options = ["--cluster", "local[2]", "--memory", "1MiB", "--task-size", "30KiB"]
    options += ["--type", "v=integer", "--on-invalid", "drop"]
    options += ["--skip-footer", "1"] if kind == "csv" else []
    wharf.env["SPARK_CONF_DIR"] = str(
        wharf.write("conf/spark-defaults.conf", "spark.ui.enabled false").parent
    )
    report = wharf.export(f"in.{kind}", "out/", *options)
    assert task_count(report) > 2
    assert [entry["line"] for entry in rejects_of(report)] == [BAD + (2 if kind == "csv" else 1)]
    expected = [{"id": n, "v": n * 7919} for n in range(COUNT) if n != BAD]
    assert pq.read_table(wharf.folder / "out").to_pylist() == expected
