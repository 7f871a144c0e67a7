"""Every transport, and what stops a wait."""

import select
import signal
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import pytest

from harness.hive import running_hive
from harness.postgres import free_port
from harness.proxy import Cut, cutting_proxy
from harness.spark import JAVA_HOME, PREFIX, SPARK_HOME
from tests.hive.database import FORMATS, ON_ONE_SERVER, Database
from tests.sinks.runs import started, wait_until, write_parquet

pytestmark = ON_ONE_SERVER

PASSWORD = "s3;cr@t"
ONE = ["-", "--query", "SELECT 1 AS n"]
ENDLESS = "SELECT reflect('java.lang.Thread', 'sleep', 200L) FROM range(0, 3000, 1, 64)"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """A certificate for 127.0.0.1 in each form that is needed, and the server's password check."""
    folder = tmp_path_factory.mktemp("keys")
    openssl, keytool = PREFIX / "bin" / "openssl", JAVA_HOME / "bin" / "keytool"
    for program, arguments in [
        (
            openssl,
            "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem"
            " -subj /CN=hive -addext subjectAltName=IP:127.0.0.1",
        ),
        (openssl, "pkcs12 -export -in ca.pem -inkey key.pem -out server.p12 -passout pass:secret"),
        (keytool, "-importcert -noprompt -file ca.pem -keystore trust.p12 -storepass secret"),
    ]:
        subprocess.run([program, *arguments.split()], cwd=folder, check=True, capture_output=True)
    source = Path(__file__).with_name("Passwords.java")
    subprocess.run(
        [
            JAVA_HOME / "bin" / "javac",
            "-proc:none",
            "-cp",
            f"{SPARK_HOME}/jars/*",
            "-d",
            folder,
            source,
        ],
        check=True,
    )
    return folder


@pytest.fixture(scope="module")
def https(keys):
    """A server in another time zone that wants HTTP, TLS and a password; and its client."""
    settings = {
        "hive.server2.transport.mode": "http",
        "hive.server2.use.SSL": "true",
        "hive.server2.keystore.path": str(keys / "server.p12"),
        "hive.server2.keystore.password": "secret",
        "hive.server2.authentication": "CUSTOM",
        "hive.server2.custom.authentication.class": "Passwords",
    }
    client = (
        ";transportMode=http;httpPath=cliservice;ssl=true"
        f";sslTrustStore={keys}/trust.p12;trustStorePassword=secret"
    )
    with (
        running_hive(
            settings, ["--driver-class-path", str(keys)], time_zone="America/New_York"
        ) as server,
        server.beeline(client, PASSWORD) as beeline,
    ):
        yield server, beeline


@contextmanager
def behind_tls(keys, port):
    """Yields a port at which TLS leads to `port`."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(keys / "ca.pem", keys / "key.pem")

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with (
                suppress(OSError),
                context.wrap_socket(self.request, server_side=True) as client,
                socket.create_connection(("127.0.0.1", port)) as server,
            ):
                while data := (sender := select.select([client, server], [], [])[0][0]).recv(
                    1 << 16
                ):
                    (server if sender is client else client).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02]).start()
        try:
            yield proxy.server_address[1]
        finally:
            proxy.shutdown()


def failure(wharf, url, *options, **keywords):
    result = wharf.run("export", url, *ONE, *options, **keywords)
    assert (result.returncode != 0, result.stdout) == (True, "")
    return result.stderr


def test_unframed(wharf):
    with running_hive({"hive.server2.authentication": "NOSASL"}) as server:
        url = server.url() + ";auth=noSasl"
        wharf.export(wharf.write("t.csv", "n\n1\n"), url)
        assert wharf.run("export", url, *ONE[:2], "SELECT * FROM t").stdout == "n\n1\n"
        assert "auth=noSasl" in failure(wharf, server.url() + ";loginTimeout=300ms")


def test_http_with_tls_and_a_password(wharf, keys, https):
    url = f"{https[0].url()};transportMode=http;ssl=true;sslTrustStore={keys}/ca.pem"
    from_file = ["--source-password-file", wharf.write("password", PASSWORD + "\n")]
    pkcs12 = url.replace("ca.pem", "trust.p12;trustStorePassword=secret")
    for arguments in [
        [url, *from_file],
        ["jdbc:" + pkcs12, *from_file],
        [url.replace("wharf@", f"wharf:{PASSWORD}@")],
        [url + ";password=${env:PASSWORD}"],
        [url.replace(";", "?", 1).replace(";", "&"), *from_file],
    ]:
        result = wharf.run("export", *arguments, *ONE, env={"PASSWORD": PASSWORD})
        assert result.stdout == "n\n1\n", result.stderr
        assert "cr@t" not in result.stderr

    refused = failure(wharf, url + ";password=hunter2")
    assert ("refused the login" in refused, "hunter2" in refused) == (True, False)
    assert "httpPath" in failure(wharf, url + ";httpPath=other", *from_file)
    assert "ssl=true" in failure(wharf, url.partition(";ssl")[0], *from_file)
    assert "no certificate" in failure(wharf, url.replace("ca.pem", "trust.p12"), *from_file)


@pytest.mark.parametrize("stored", FORMATS)
def test_a_timestamp_shows_the_same_clock_on_a_server_in_another_zone(wharf, keys, https, stored):
    hive = Database(wharf, *https)
    hive.url += f";transportMode=http;ssl=true;sslTrustStore={keys}/ca.pem;password=s3%3Bcr@t"
    times = [datetime(2025, 1, 1, 1, 2, 3), datetime(2025, 7, 1, 23, 0, 0)]
    hive.load(write_parquet(wharf, at=times), "--to-format", stored, "--verify")
    assert hive.rows() == [(f"{time}.000000",) for time in times]
    assert hive.extract()[0] == [(str(time),) for time in times]


def test_sasl_with_tls_checks_the_certificate(wharf, hive, keys):
    with behind_tls(keys, hive.server.port) as port:
        url = hive.server.url(port=port) + ";ssl=true"
        trusting = f"{url};sslTrustStore={keys}/ca.pem"
        assert wharf.run("export", trusting, *ONE).stdout == "n\n1\n"
        assert "cannot be trusted: self-signed" in failure(wharf, url)
        assert "mismatch" in failure(wharf, trusting.replace("127.0.0.1", "localhost"))


def test_the_wrong_transport_is_explained(wharf, hive):
    for setting in ["auth=noSasl", "transportMode=http", "ssl=true"]:
        assert "what the server needs" in failure(wharf, f"{hive.url};{setting};loginTimeout=1s")
    assert "cannot connect" in failure(wharf, hive.server.url(port=free_port()))


def test_a_refused_login_does_not_repeat_the_password(wharf):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"hive2://me:hunter2@127.0.0.1:{listener.getsockname()[1]}"
        with started(wharf, url, *ONE) as process, listener.accept()[0] as client:
            assert client.recv(100) == b"\1\0\0\0\5PLAIN\2\0\0\0\x0b\0me\0hunter2"
            client.sendall(b"\3\0\0\0\x0bbad hunter2")
            message = process.stderr.read().decode()
    assert ('refused the login of "me"' in message, "hunter2" in message) == (True, False)


@pytest.mark.parametrize(
    "settings", [";hunter2", ";ssl=hunter2", ";password=x;hunter2=1", ";principal=hunter2"]
)
def test_a_malformed_url_is_not_repeated(wharf, settings):
    error = wharf.fail(f"hive2://127.0.0.1:1/db{settings}", *["x.csv", *ONE[1:]], status=2)
    assert "hunter2" not in str(error)


@pytest.mark.parametrize("stop", ["signal", "timeout"])
def test_a_stop_cancels_the_statement(wharf, hive, stop):
    # The proxy cuts nothing. It shows that the statement is running, and that it is cancelled.
    asked = Cut(b"GetOperationStatus", passes=1000)
    cancelled = Cut(b"CancelOperation", passes=1000)
    with cutting_proxy(hive.server.port, asked) as inner, cutting_proxy(inner, cancelled) as port:
        limit = ["--timeout", "2s"] if stop == "timeout" else []
        with started(wharf, hive.server.url(port=port), "x.csv", "--query", ENDLESS, *limit) as run:
            wait_until(lambda: asked.passes < 1000)
            start = time.monotonic()
            if stop == "signal":
                run.send_signal(signal.SIGINT)
            assert run.wait(30) == 1
            assert (b"--timeout" if limit else b"interrupted") in run.stderr.read()
    assert hive.run("SELECT count(*) FROM range(9)") == [["9"]]
    assert (cancelled.passes, time.monotonic() - start < 20) == (999, True)


def test_a_server_that_says_nothing_does_not_outlast_the_timeout(wharf):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"hive2://127.0.0.1:{listener.getsockname()[1]}"
        assert wharf.fail(url, "x.csv", *ONE[1:], "--timeout", "200ms")["code"] == "timeout"


def test_a_query_whose_connection_breaks_is_run_again(wharf, hive):
    with cutting_proxy(hive.server.port, Cut(b"FetchResults", passes=1)) as port:
        query = ["--query", "SELECT id FROM range(500)", "--retry", 1, "--retry-delay", "1ms"]
        wharf.export(hive.server.url(port=port), "out.csv", *query)
    assert (wharf.folder / "out.csv").read_text().split() == ["id", *map(str, range(500))]
