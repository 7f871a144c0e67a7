"""The disk is full under TMPDIR."""

import gzip
import hashlib
import zipfile

import pyarrow.dataset as ds
import pytest

from tests.hive.database import ON_ONE_SERVER
from tests.services.stand_in import PASSWORD
from tests.sinks.targets import mysql
from tests.sinks.targets.hyper_file import read_extract
from tests.stress.full_disk import KIB, noise, squeeze
from tests.stress.stores import sqlite_database

ROWS, TEXT = noise(5_000)
#: More than fits in the least memory.
MANY_ROWS, MANY = noise(300_000, width=16)
LITTLE_MEMORY = ["--memory", "8MiB"]


@pytest.fixture(autouse=True)
def temporary(wharf, disk):
    wharf.env["TMPDIR"] = str(disk.path)
    wharf.write("t.csv", TEXT)
    yield
    assert disk.contents() == {}


@pytest.fixture
def into_csv(wharf, disk):
    def export(source, *options, **keywords):
        target = wharf.write("out/t.csv", "old\n")

        def is_untouched():
            return [path.read_text() for path in target.parent.iterdir()] == ["old\n"]

        arguments = [source, target, "--mode=overwrite", *options]
        squeeze(wharf, disk, *arguments, is_untouched=is_untouched, **keywords)
        return target.read_text()

    return export


@pytest.fixture
def into_service(wharf, disk):
    login = ["--password-file", wharf.write("secret", PASSWORD)]
    return lambda *arguments, **keywords: squeeze(wharf, disk, *arguments, *login, **keywords)


def test_standard_input(into_csv):
    assert into_csv("-", stdin=TEXT.encode()) == TEXT


def test_standard_output(wharf, disk):
    assert squeeze(wharf, disk, "t.csv", "-").stdout == TEXT


def test_a_compressed_file_that_is_read_from_its_end(wharf, into_csv):
    wharf.export("t.csv", "t.parquet")
    wharf.write("t.parquet.gz", gzip.compress((wharf.folder / "t.parquet").read_bytes()))
    assert into_csv("t.parquet.gz") == TEXT


def test_the_shared_strings_of_a_spreadsheet(wharf, into_csv):
    texts = [str(number).ljust(30_000, "x") for number in range(1_200)]
    cells = "".join(f'<row><c t="s"><v>{n}</v></c></row>' for n in range(len(texts)))
    relation = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

    def relations(**targets):
        entries = (
            f'<Relationship Id="{kind}" Type="{relation}/{kind}" Target="{target}"/>'
            for kind, target in targets.items()
        )
        return f"<Relationships>{''.join(entries)}</Relationships>"

    parts = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": relations(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": relations(worksheet="sheet.xml", sharedStrings="texts.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{relation}"><sheets>'
        '<sheet name="t" r:id="worksheet"/></sheets></workbook>',
        "xl/sheet.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        "xl/texts.xml": f"<sst>{''.join(f'<si><t>{text}</t></si>' for text in texts)}</sst>",
    }
    with zipfile.ZipFile(wharf.folder / "t.xlsx", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    assert into_csv("t.xlsx", "--no-header", rooms=[16 * KIB]).split()[1:] == texts


def test_the_blocks_of_an_object(wharf, into_csv, bucket):
    bucket.put("t.csv", TEXT.encode())
    assert into_csv(f"{bucket.url}/t.csv") == TEXT


@ON_ONE_SERVER
def test_the_result_of_a_hive_query(into_csv, hive):
    query = "SELECT id, md5(string(id)) AS v FROM range(0, 5000, 1, 1)"
    lines = into_csv(hive.url, "--query", query).splitlines()[1:]
    assert lines == [f"{n},{hashlib.md5(b'%d' % n).hexdigest()}" for n in range(5000)]


def test_the_rows_of_partitions(wharf, disk):
    wharf.write("t.csv", "p," + MANY.replace("\n", "\n7,").removesuffix("7,"))
    lake = wharf.folder / "lake"
    arguments = ["t.csv", lake, "--partition-by=p", *LITTLE_MEMORY]
    squeeze(wharf, disk, *arguments, is_untouched=lambda: not lake.exists())
    assert ds.dataset(lake).to_table()["v"].to_pylist() == [text for _, text in MANY_ROWS]


@pytest.mark.parametrize("options", [["--mode=upsert"], ["--changes"]])
def test_the_keys_of_a_merge(wharf, disk, options):
    wharf.write("t.csv", MANY)
    target = sqlite_database(wharf.folder / "t.db")
    target.sql("CREATE TABLE t (id integer PRIMARY KEY, v text)")
    arguments = ["t.csv", "t.db", *options, *LITTLE_MEMORY]
    squeeze(wharf, disk, *arguments, is_untouched=lambda: not target.sql("SELECT * FROM t"))
    assert target.sql("SELECT * FROM t") == MANY_ROWS


def test_the_sort_for_mysql(request, wharf, disk):
    wharf.write("t.csv", MANY)
    target = mysql.make(request)
    arguments = ["t.csv", *target.arguments, "--key=id", "--threads=2", *LITTLE_MEMORY]
    squeeze(wharf, disk, *arguments, is_untouched=lambda: not target.query("SHOW TABLES"))
    assert list(target.query("SELECT * FROM t ORDER BY id")) == MANY_ROWS


def test_the_rows_of_a_new_table_in_postgresql(wharf, disk, postgres_url, postgres):
    def is_untouched():
        return postgres.execute("SELECT to_regclass('t')").fetchone() == (None,)

    # A repeated key makes it a merge.
    wharf.write("t.csv", TEXT + TEXT.splitlines()[1])
    squeeze(
        wharf, disk, "t.csv", postgres_url, "--mode=upsert", "--key=id", is_untouched=is_untouched
    )
    assert postgres.execute("TABLE t ORDER BY id").fetchall() == ROWS


def test_the_batches_for_power_bi(into_service, powerbi):
    into_service("t.csv", powerbi.url(), is_untouched=lambda: not powerbi.datasets)
    assert powerbi.ids() == [number for number, _ in ROWS]


def test_the_documents_for_maprdb(into_service, maprdb):
    into_service("t.csv", maprdb.url(), "--key=id", is_untouched=lambda: not maprdb.tables)
    assert len(maprdb.documents()) == len(ROWS)


def test_the_extract_for_tableau(into_service, tableau):
    rooms = (0, 240 * KIB)
    into_service("t.csv", tableau.url(), rooms=rooms, is_untouched=lambda: not tableau.sources)
    assert sorted(tableau.read()[1]) == ROWS


def test_the_engine_of_an_extract(wharf, disk, engine):
    squeeze(
        wharf, disk, "t.csv", "t.hyper", is_untouched=lambda: not [*wharf.folder.glob("*.hyper*")]
    )
    assert sorted(read_extract(engine, wharf.folder / "t.hyper")[1]) == ROWS


def test_a_filter_needs_no_room(wharf, disk):
    disk.fill()
    assert wharf.export("t.csv", "t.db", "--where", "id % 2 = 0")["rows"]["written"] == 2_500


def test_a_server_needs_no_room_to_import_show_and_send_rows(home, disk):
    home.write("t.csv", TEXT)
    home.apply(imports={"/t": {"source": "t.csv"}})
    with home.serving() as admin:
        disk.fill()
        assert admin.run("/t")["status"] == "done"
        path = f"objects/{admin.id_of('/t')}"
        assert admin.call("GET", f"{path}/rows")["rows"] == len(ROWS)
        assert admin.get(f"{path}/download").content.decode("utf-8-sig") == TEXT
