"""Hive at both ends of an export on a cluster."""

import pytest

from tests.cluster.runs import ON_CLUSTER, task_count
from tests.hive.conftest import hive  # noqa: F401
from tests.hive.database import ON_ONE_SERVER
from tests.sinks.runs import numbered

pytestmark = [ON_ONE_SERVER, pytest.mark.usefixtures("cluster")]


def test_a_table_is_filled_and_copied_to_another(wharf, hive):  # noqa: F811
    rows, text = numbered(12_000, 20)
    pieces = [*ON_CLUSTER, "--memory", "1MiB", "--task-size", "100KiB"]
    report = hive.load(text, *pieces, "--to-format", "orc", "--track", "id", "--verify")
    assert (task_count(report) > 1, report["position"]["value"]) == (True, "11999")
    assert hive.rows() == rows

    hive.run(
        "CREATE TABLE copy (id bigint) PARTITIONED BY (v string) STORED AS TEXTFILE",
        f"INSERT INTO copy PARTITION (v = '{rows[0][1]}') VALUES (-1)",
        "INSERT INTO copy PARTITION (v = 'kept') VALUES (-2)",
    )
    ends = [hive.url, hive.url, "--source-table", "t", "--table", "copy"]
    options = ["--mode", "overwrite", "--where", "id < 2 OR id = 11999", "--task-size", "1"]
    assert task_count(wharf.export(*ends, *ON_CLUSTER, *options)) > 1
    assert hive.rows("copy") == [(-2, "kept"), rows[0], rows[1], rows[-1]]
    assert hive.debris() == ["copy"]
