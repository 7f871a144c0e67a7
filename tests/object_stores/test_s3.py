"""S3 as a source and a target, on a real server."""

import io

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness.minio import KEY, SECRET
from harness.proxy import Cut, cutting_proxy
from tests.sources.readback import through_parquet

ROWS = "id,k\n1,a b\n2,c/d+é\n"


def as_parquet(table):
    content = io.BytesIO()
    pq.write_table(table, content, compression="none", use_dictionary=False)
    return content.getvalue()


@pytest.mark.parametrize(
    ("source", "ids"),
    [
        ("s3://{}/lake", [2, 10]),
        ("s3a://{}/lake/", [2, 10]),
        ("s3n://{}/lake/*/part-?.csv", [2]),
        ("s3://{}/lake/k=a%2Fb/part-10.csv", [10]),
        ("s3://{}", [2, 10, 11]),
    ],
)
def test_files_globs_and_folders_are_sources(wharf, bucket, source, ids):
    for name, number in [("part-10.csv", 10), ("part-2.csv", 2), ("_index.csv", 0)]:
        bucket.put(f"lake/k=a%2Fb/{name}", f"id\n{number}\n")
    bucket.put("lake/k=a%2Fb_$folder$", "")
    bucket.put("lake2/a.csv", "id\n11\n")
    assert through_parquet(wharf, source.format(bucket.name))["id"].to_pylist() == ids


def test_a_folder_takes_every_mode(wharf, bucket):
    def contents():
        return [
            (key.split("/")[1], bucket.parquet(key)["id"].to_pylist()) for key in bucket.objects()
        ]

    lake = f"{bucket.url}/lake"
    wharf.export(wharf.write("in.csv", ROWS), lake, "--partition-by", "k", "--verify")
    source = wharf.write("in.csv", "id,k\n3,a b\n")
    wharf.export(source, lake)
    assert contents() == [("k=a b", [1]), ("k=a b", [3]), ("k=c%2Fd+é", [2])]
    assert wharf.export(source, lake, "--mode", "overwrite")["notes"] == [
        "replaced 1 partition and kept 1"
    ]
    assert through_parquet(wharf, lake).to_pydict() == {"id": [3, 2], "k": ["a b", "c/d+é"]}
    wharf.export(source, lake, "--mode", "recreate", "--partition-by", "id", "--to-format", "csv")
    assert [bucket.get(key) for key in bucket.objects()] == [b"k\na b\n"]


def test_a_verified_object_leaves_nothing_else(wharf, bucket):
    wharf.export(wharf.write("in.csv", ROWS), f"{bucket.url}/t.csv", "--verify")
    assert (bucket.objects(), bucket.get("t.csv").decode()) == (["t.csv"], ROWS)


def test_a_wide_file_is_read_in_few_requests(wharf, bucket):
    table = pa.table({f"c{column}": range(column, column + 10_000) for column in range(200)})
    bucket.put("t.parquet", as_parquet(table))
    ninth = Cut(b"GET /", passes=8)
    with cutting_proxy(bucket.server.port, ninth) as port:
        environment = bucket.server.environment(port)
        assert through_parquet(wharf, f"{bucket.url}/t.parquet", env=environment).equals(table)
    assert not ninth.happened


def test_an_object_that_is_replaced_meanwhile_fails_the_run(wharf, bucket):
    def text(digit):
        return "id\n" + f"{digit * 99}\n" * 100_000

    bucket.put("t.csv", text("1"))
    cut = Cut(b"GET /", passes=1, action=lambda: bucket.put("t.csv", text("2")))
    with cutting_proxy(bucket.server.port, cut) as port:
        error = wharf.fail(f"{bucket.url}/t.csv", "t.csv", env=bucket.server.environment(port))
    assert "changed while" in error["message"]


@pytest.mark.parametrize(
    ("source", "target"), [("in/a.csv", "in/a.csv"), ("in", "in/out/"), ("in/*.csv", "")]
)
def test_the_source_is_never_written(wharf, bucket, source, target):
    bucket.put("in/a.csv", ROWS)
    arguments = [f"{bucket.url}/{source}", f"s3a://{bucket.name}/{target}", "--mode", "overwrite"]
    assert "part of the source" in wharf.fail(*arguments)["message"]


@pytest.mark.parametrize("path", ["/absent.csv", "/absent/", "/*.csv", "-absent/a.csv"])
def test_no_match_is_an_error(wharf, bucket, path):
    assert wharf.fail(bucket.url + path, "t.db")["code"] == "not_found"


@pytest.mark.parametrize("path", ["t.csv", "lake/"])
def test_no_bucket_is_made(wharf, bucket, path):
    error = wharf.fail(wharf.write("in.csv", ROWS), f"{bucket.url}-absent/{path}")
    assert error["code"] == "not_found"


def test_credentials_come_from_a_profile(wharf, bucket):
    bucket.put("t.csv", ROWS)
    del wharf.env["AWS_ACCESS_KEY_ID"], wharf.env["AWS_SECRET_ACCESS_KEY"]
    assert "no credentials" in wharf.fail(f"{bucket.url}/t.csv", "t.db")["message"]
    profile = f"[work]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"
    wharf.write(".aws/credentials", profile)
    assert wharf.inspect(f"{bucket.url}/t.csv", env={"AWS_PROFILE": "work"})["rows"] == 2


@pytest.mark.parametrize(("secret", "status"), [(SECRET, 0), ("s3cret/wr@ng", 1)])
def test_a_secret_in_the_url_is_never_shown(wharf, bucket, secret, status):
    del wharf.env["AWS_SECRET_ACCESS_KEY"]
    target = f"s3://{KEY}:{secret}@{bucket.name}/lake/?region=us-east-1"
    result = wharf.run("export", wharf.write("in.csv", ROWS), target, "--json")
    assert (result.returncode, len(bucket.objects())) == (status, 1 - status)
    assert f"{bucket.url}/lake/" in result.stdout
    assert "s3cret" not in result.stdout + result.stderr


def test_a_position_is_kept_beside_the_data(wharf, bucket):
    for text in ("id\n1\n", "id\n1\n2\n", "id\n2\n1\n3\n"):
        wharf.write("in.csv", text)
        assert (
            wharf.export("in.csv", f"{bucket.url}/lake/", "--track", "id")["rows"]["written"] == 1
        )
    assert wharf.run("export", f"{bucket.url}/lake/", "-").stdout == "id\n1\n2\n3\n"
