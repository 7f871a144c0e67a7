"""The conda package, installed away from the checkout and its environments."""

import json
import re
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pyarrow.parquet
import pytest

from harness.certificate import self_signed
from harness.server import running_server
from harness.spark import spark_environment
from harness.spark_cluster import QUICK_JVM
from tests.package.checkout import ROOT, share_one_package
from tests.sinks.runs import wait_until
from tests.sinks.targets.mysql import shared_server

pytestmark = share_one_package

ROWS = "id,name\n1,ann\n2,bo\n"
#: Those that belong with the machine's loader.
GLIBC = re.compile(r"ld-linux.*|lib(c|m|dl|pthread|rt|resolv|util|anl|nss_\w+)\.so.*")


@contextmanager
def loading_from(prefix, wharf, *expected):
    """Checks that the programs that run meanwhile take all libraries but glibc from `prefix`."""
    wharf.env |= {"LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(wharf.folder / "loader")}
    yield
    log = "".join(path.read_text() for path in wharf.folder.glob("loader.*"))
    loaded = {Path(path) for path in re.findall(r"calling init: (\S+)", log)}
    foreign = {path for path in loaded if not path.resolve().is_relative_to(prefix)}
    assert {path for path in foreign if not GLIBC.fullmatch(path.name)} == set()
    assert set(expected) <= {path.name for path in loaded}


def package_record(prefix):
    (record,) = prefix.glob("conda-meta/wharf-*.json")
    return json.loads(record.read_text())


def test_the_version_is_the_packages_and_the_projects(wharf, prefix):
    version = package_record(prefix)["version"]
    assert wharf.run("--version").stdout == f"wharf {version}\n"
    assert f"project(wharf VERSION {version} " in (ROOT / "CMakeLists.txt").read_text()


def test_no_file_names_the_checkout(prefix):
    files = package_record(prefix)["files"]
    assert {"bin/wharf", "lib/libwharf-arrow.so", "share/wharf/wharf.service"} <= set(files)
    for place in {ROOT, (ROOT / ".env").resolve()}:
        assert [name for name in files if bytes(place) + b"/" in (prefix / name).read_bytes()] == []


def test_included_code_has_its_licences(prefix):
    licences = prefix / "share/wharf/licenses"
    assert "Fabrice Bellard" in (licences / "quickjs/LICENSE").read_text()
    assert all(any(path.iterdir()) for path in licences.iterdir() if path.is_dir())
    web = (licences / "web-app.md").read_text()
    assert all(name in web for name in ("react-dom", "@mantine/core", "Open Font License"))


def test_csv_to_parquet_with_a_filter_and_back(wharf, prefix):
    with loading_from(prefix, wharf, "libwharf-arrow.so", "libduckdb.so"):
        wharf.export(wharf.write("in.csv", ROWS), "out.parquet", "--where", "upper(name) = 'BO'")
        wharf.export("out.parquet", "out.csv")
    table = pyarrow.parquet.read_table(wharf.folder / "out.parquet")
    assert table.to_pylist() == [{"id": 2, "name": "bo"}]
    assert (wharf.folder / "out.csv").read_text() == "id,name\n2,bo\n"


def test_sqlite(wharf, prefix):
    with loading_from(prefix, wharf):
        wharf.export(wharf.write("t.csv", ROWS), "out.db")
    with closing(sqlite3.connect(wharf.folder / "out.db")) as database:
        assert database.execute("SELECT * FROM t").fetchall() == [(1, "ann"), (2, "bo")]


def test_postgresql_with_a_time_zone(wharf, prefix, postgres_url, postgres):
    postgres.execute("CREATE TABLE t (at timestamptz)")
    source = wharf.write("t.csv", "at\n2025-07-01 12:00:00\n")
    with loading_from(prefix, wharf):
        wharf.export(source, postgres_url, "--time-zone", "Europe/Berlin")
    assert postgres.execute("SELECT at::text FROM t").fetchall() == [("2025-07-01 10:00:00+00",)]


def test_mysql_finds_its_login_plugin(wharf, prefix, request):
    server = shared_server(request.config)
    with server.connect() as session, session.cursor() as cursor:
        cursor.execute("CREATE DATABASE packaged")
        with loading_from(prefix, wharf, "caching_sha2_password.so"):
            wharf.export(wharf.write("t.csv", ROWS), server.url("packaged"))
        cursor.execute("SELECT * FROM packaged.t")
        assert cursor.fetchall() == ((1, "ann"), (2, "bo"))


def test_https_trusts_the_authorities_of_the_prefix(wharf, prefix):
    certificate, key = self_signed(wharf.folder)
    authorities = prefix / "ssl" / "cacert.pem"
    usual = authorities.read_text()
    assert "BEGIN CERTIFICATE" in usual
    options = ["--tls-cert", certificate, "--tls-key", key]
    with running_server(wharf.program, wharf.env, options) as server:
        # The server is no gateway, but only a client that trusts it gets to hear so.
        target = server.url.replace("https://", "maprdb://user:secret@") + "/t"
        arguments = [wharf.write("in.csv", ROWS), target, "--key", "id"]
        assert "certificate" in wharf.fail(*arguments)["message"]
        # The file is a hard link into the package cache.
        authorities.unlink()
        authorities.write_text(usual + certificate.read_text())
        with loading_from(prefix, wharf, "libcurl.so.4"):
            assert "404" in wharf.fail(*arguments)["message"]


def test_the_server_runs_the_example_and_serves_the_web_app(wharf, prefix):
    for example in (prefix / "share/wharf/examples").iterdir():
        wharf.write(example.name, example.read_bytes())
    options = ["--apply", wharf.folder / "pipeline.yaml", "--run", "--allow-path", wharf.folder]
    wharf.env["WHARF_HOME"] = str(wharf.folder / "home")
    with (
        loading_from(prefix, wharf, "libduckdb.so"),
        running_server(wharf.program, wharf.env, options) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        (script,) = re.findall(r'<script[^>]* src="([^"]+)"', client.get("/").text)
        reply = client.get(script).raise_for_status()
        assert "javascript" in reply.headers["content-type"]
        wait_until((wharf.folder / "out/totals.csv").exists)
    assert (wharf.folder / "out/totals.csv").read_text().startswith("region,orders,total\n")


def test_a_cluster_runs_the_bundle_of_the_installed_files(wharf):
    wharf.env |= spark_environment() | {"SPARK_SUBMIT_OPTS": QUICK_JVM}
    options = ["--to-format", "parquet", "--where", "id > 1", "--cluster", "local[1]"]
    wharf.export(wharf.write("in.csv", ROWS), "out/", *options)
    assert pyarrow.parquet.read_table(wharf.folder / "out").to_pylist() == [{"id": 2, "name": "bo"}]


@pytest.mark.skipif(not Path("/usr/bin/systemd-analyze").exists(), reason="needs systemd")
def test_systemd_accepts_the_unit(wharf, prefix):
    unit = (prefix / "share/wharf/wharf.service").read_text().replace("/opt/wharf", str(prefix))
    command = ["/usr/bin/systemd-analyze", "verify", wharf.write("wharf.service", unit)]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0
    assert "wharf.service" not in result.stdout + result.stderr


def test_install_leaves_a_folder_with_other_files_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    result = subprocess.run([ROOT / "dev", "install", tmp_path], capture_output=True, text=True)
    assert result.returncode == 1
    assert "neither empty nor a conda environment" in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
