"""What can be checked without a server. Every run names a loopback endpoint, or has no credentials
and so cannot connect at all."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture(autouse=True)
def loopback_only(wharf):
    """Were a library to reach for another host, it would get no further than a closed port."""
    proxies = dict.fromkeys(["http_proxy", "https_proxy"], "http://127.0.0.1:1")
    wharf.env |= proxies | {"no_proxy": "127.0.0.1", "AWS_EC2_METADATA_DISABLED": "true"}


@pytest.fixture
def forbidding_server():
    """Refuses every request. Yields its address, and the paths that were asked for."""
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.send_error(403)

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield f"127.0.0.1:{server.server_port}", paths
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "asked"),
    [
        ("gs://anonymous@bucket/a/t.csv?endpoint_override={}&scheme=http", "/b/bucket/o/a%2Ft.csv"),
        (
            "abfs://account@{}/container/a/t.csv?enable_tls=false&sv=1&sig=s3cret",
            "/account/container",
        ),
        ("abfss://account:s3cret00@{}/container/a/t.csv?enable_tls=false", "/account/container"),
        ("s3://bucket/a/t.csv?endpoint_override=http://{}&anonymous=true", "/bucket/a/t.csv"),
    ],
)
def test_a_refusal_names_the_file_and_no_secret(wharf, forbidding_server, url, asked):
    address, paths = forbidding_server
    # Google's library passes over no_proxy.
    result = wharf.run("export", url.format(address), "t.db", "--json", env={"http_proxy": address})
    assert (result.returncode, asked in paths[0]) == (1, True)
    assert "/a/t.csv" in result.stderr
    assert "s3cret" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("url", "status", "words"),
    [
        ("gs://bucket/t.csv?endpoint_override=127.0.0.1:1", 1, "no credentials"),
        ("s3://bucket/t.csv?endpoint_override=127.0.0.1:1&tokn=s3cret", 2, "not a setting"),
        ("s3://bucket/../t.csv?endpoint_override=127.0.0.1:1", 2, ".."),
        ("s3:///t.csv?endpoint_override=127.0.0.1:1", 2, "bucket"),
        ("hdfs://127.0.0.1:1/t.csv", 1, "HADOOP_HOME"),
    ],
)
def test_what_cannot_work_is_explained(wharf, url, status, words):
    result = wharf.run("export", url, "t.db")
    assert (result.returncode, words in result.stderr) == (status, True), result.stderr
    assert "s3cret" not in result.stderr


@pytest.mark.parametrize(
    "config",
    [
        "[default]\nendpoint_url = ftp://127.0.0.1:1\n",
        "[default]\nservices = own\n[services own]\ns3 =\n  endpoint_url = ftp://127.0.0.1:1\n",
    ],
)
def test_the_endpoint_of_a_profile_is_heeded(wharf, config):
    wharf.write(".aws/config", config)
    assert "http://" in wharf.fail("s3://bucket/t.csv", "t.db", status=2)["message"]
