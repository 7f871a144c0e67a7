"""Extract files, read back by another Hyper engine."""

import io
import tarfile
import zipfile
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa
import pytest

from harness.hyper import attached
from tests.sinks.runs import numbered, stalled, wait_until, write_parquet
from tests.sinks.targets.hyper_file import read_extract


def test_dates_hold_across_batches(wharf, engine):
    days = [date(2001, 1, 1) + timedelta(n % 997) for n in range(140_000)]
    wharf.export(write_parquet(wharf, id=range(len(days)), d=days), "t.hyper", "--verify")
    assert sorted(read_extract(engine, wharf.folder / "t.hyper")[1]) == list(enumerate(days))


def test_each_type_has_its_own(wharf, engine):
    columns = {
        "tiny": (pa.array([-128, None], pa.int8()), "smallint", -128),
        "unsigned": (pa.array([2**32 - 1, None], pa.uint32()), "bigint", 2**32 - 1),
        "huge": (pa.array([2**64 - 1, None], pa.uint64()), "numeric(20,0)", 2**64 - 1),
        "single": (pa.array([0.5, None], pa.float32()), "double precision", 0.5),
        "narrow": (
            pa.array([Decimal("-1.25"), None], pa.decimal128(18, 2)),
            "numeric(18,2)",
            Decimal("-1.25"),
        ),
        "wide": (pa.array([-(10**37), None], pa.decimal128(38, 0)), "numeric(38,0)", -(10**37)),
        "wider": (pa.array([10**40, None], pa.decimal256(50, 0)), "text", str(10**40)),
        "old": (pa.array([date(1582, 10, 10), None]), "date", date(1582, 10, 10)),
        "bytes": (pa.array([b"\0\xff", None]), "bytea", b"\0\xff"),
        "list": (pa.array([[1, None], None]), "text", "[1,null]"),
    }
    source = write_parquet(wharf, **{name: column[0] for name, column in columns.items()})
    wharf.export(source, "t.hyper", "--table", "sales.orders", "--verify")
    path = wharf.folder / "t.hyper"
    assert set(read_extract(engine, path, "orders", "sales")[1]) == {
        tuple(column[2] for column in columns.values()),
        (None,) * len(columns),
    }
    with attached(engine, x=path):
        types = engine.execute(
            "SELECT format_type(atttypid, atttypmod) FROM x.pg_catalog.pg_attribute"
            " JOIN x.pg_catalog.pg_class c"
            " ON attrelid = c.oid WHERE relname = 'orders' ORDER BY attnum"
        )
        assert [name for (name,) in types] == [column[1] for column in columns.values()]


def test_a_packaged_source_holds_the_extract_and_its_description(wharf, engine):
    wharf.export(wharf.write("in.csv", "id,v\n1,a\n"), "R&D <1>.tdsx")
    archive = zipfile.ZipFile(wharf.folder / "R&D <1>.tdsx")
    description = ElementTree.fromstring(archive.read("datasource.tds"))
    assert description.get("formatted-name") == "R&D <1>"
    assert description.find(".//relation").get("table") == "[Extract].[Extract]"
    extract = archive.extract(
        description.find(".//connection[@class='hyper']").get("dbname"), wharf.folder
    )
    assert read_extract(engine, Path(extract)) == (["id", "v"], [(1, "a")])


@pytest.mark.usefixtures("engine")
def test_the_engine_does_not_outlive_a_killed_run(wharf):
    with stalled(wharf, numbered(1000)[1], "t.hyper") as run:
        (child,) = (
            Path(f"/proc/{run.process.pid}/task/{run.process.pid}/children").read_text().split()
        )
        assert Path(f"/proc/{child}/comm").read_text().startswith("hyperd")
        run.process.kill()

    def has_ended():
        try:
            return Path(f"/proc/{child}/stat").read_text().split()[2] == "Z"
        except OSError:
            return True

    wait_until(has_ended)


@pytest.mark.usefixtures("engine")
def test_the_variables_of_postgresql_do_not_reach_the_engine(wharf):
    env = {
        "PGDATABASE": "x",
        "PGSSLMODE": "require",
        "PGOPTIONS": "-c x=1",
        "PGTARGETSESSIONATTRS": "standby",
    }
    assert (
        wharf.export(wharf.write("in.csv", "id\n1\n"), "t.hyper", env=env)["rows"]["written"] == 1
    )


def test_what_is_missing_or_retired_is_named(wharf):
    wharf.write("in.csv", "id\n1\n")
    assert "wharf install hyper" in wharf.fail("in.csv", "t.hyper")["hint"]
    assert "Hyper" in wharf.fail("in.csv", "t.tde", status=2)["hint"]


def test_an_engine_with_another_checksum_is_not_installed(wharf):
    with tarfile.open(wharf.folder / "other.tgz", "w:gz") as archive:
        for name in ("hyperd", "LICENSE-HYPERD"):
            archive.addfile(tarfile.TarInfo(f"package/{name}"), io.BytesIO())
    result = wharf.run("install", "hyper", "other.tgz", env={"WHARF_HOME": str(wharf.folder)})
    assert (result.returncode, "SHA-256" in result.stderr) == (1, True)
    assert list((wharf.folder / "hyper").iterdir()) == []
