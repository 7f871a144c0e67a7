"""Uploads, pages of rows, downloads and integration links."""

import io
import zipfile
from datetime import date, datetime

import openpyxl
import pyarrow.parquet as pq
import pytest

from harness.hyper import HYPERD, running_hyper
from tests.sinks.targets.hyper_file import read_extract

TEXT = "id,day,at,price,note\n1,2025-03-01,2025-03-01 15:04:05,1.5,=1+1\n"
ROW = (1, date(2025, 3, 1), datetime(2025, 3, 1, 15, 4, 5), 1.5, "=1+1")


@pytest.fixture(autouse=True)
def engine(wharf):
    wharf.env["WHARF_HYPERD"] = str(HYPERD)


def upload(client, text, path="/up/t.csv"):
    return client.post("uploads", params={"path": path, "wait": 60}, content=text).json()


def download(client, uploaded, **parameters):
    return client.get(f"objects/{uploaded['id']}/download", params=parameters)


def test_csv_opens_right_in_a_spreadsheet(user):
    uploaded = upload(user, TEXT, '/a "b"\\;é.csv')
    reply = download(user, uploaded)
    assert (
        reply.content.decode()
        == "\ufeffid,day,at,price,note\n1,2025-03-01,2025-03-01 03:04:05 PM,1.5,'=1+1\n"
    )
    assert reply.headers["content-disposition"].endswith("UTF-8''a%20%22b%22%5C%3B%C3%A9.csv")
    german = download(user, uploaded, decimal_mark=",", date_pattern="HH:mm, dd.MM.yyyy")
    assert german.text.splitlines()[1] == '1;01.03.2025;"15:04, 01.03.2025";1,5;\'=1+1'
    assert '"1,5"' in download(user, uploaded, decimal_mark=",", separator=",").text
    assert download(user, uploaded, date_pattern="Q").status_code == 422


def test_every_format_reads_back(wharf, user):
    uploaded = upload(user, TEXT)
    zipped, parquet, xlsx, tdsx = (
        io.BytesIO(download(user, uploaded, format=name).content)
        for name in ("zip", "parquet", "xlsx", "tdsx")
    )
    assert zipfile.ZipFile(zipped).read("data.csv") == download(user, uploaded).content
    assert tuple(pq.read_table(parquet).to_pylist()[0].values()) == ROW
    cells = openpyxl.load_workbook(xlsx).active[2]
    assert (cells[2].value, cells[4].value, cells[4].data_type) == (ROW[2], "=1+1", "s")
    extract = zipfile.ZipFile(tdsx).extract("Data/Extracts/extract.hyper", wharf.folder)
    with running_hyper() as hyper:
        assert read_extract(hyper, extract)[1] == [ROW]


def test_above_the_limit_the_user_chooses(home, user):
    uploaded = upload(user, "n\n" + "".join(f"{n}\n" for n in range(600_000)))
    refusal = download(user, uploaded)
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (409, "limit")
    assert "600,000 rows, and a download can have 100,000" in refusal.text
    assert download(user, uploaded, first="true").text.split()[1:] == list(map(str, range(100_000)))
    home.set("rest.download-data.records-max = 0\n")
    assert len(download(user, uploaded).text.split()) == 600_001

    for offset in (0, 262_143, 524_290, 599_999, 700_000):
        page = user.call("GET", f"objects/{uploaded['id']}/rows", offset=offset, limit=3)
        assert [row["n"] for row in page["first_rows"]] == list(
            range(offset, min(offset + 3, 600_000))
        )
        assert page["rows"] == 600_000


def test_the_types_of_an_upload_can_be_changed(user):
    uploaded = upload(user, "id,day\n1,03/04/2025\n")
    assert "input-date-pattern" in uploaded["run"]["report"]["error"]["hint"]
    definition = uploaded["definition"] | {
        "input-date-pattern": "dd/MM/yyyy",
        "type": {"id": "string"},
    }
    path = f"objects/{uploaded['id']}"
    assert user.call("PUT", path, {"definition": definition}, wait=60)["run"]["status"] == "done"
    assert user.call("GET", f"{path}/rows")["first_rows"] == [{"id": "1", "day": "2025-04-03"}]
    upload(user, "id,day\n2,05/06/2025\n")
    assert user.call("GET", f"{path}/rows")["first_rows"] == [{"id": "2", "day": "2025-06-05"}]


def test_an_integration_link_serves_the_latest_plain_values_until_it_is_revoked(home, admin, user):
    home.set("rest.download-data.records-max = 1\n")
    uploaded = upload(user, "id\n0\n")
    first, second = (user.call("POST", f"objects/{uploaded['id']}/feeds") for _ in range(2))
    upload(user, TEXT + "2,,,,\n")
    del user.headers["Authorization"]
    assert user.get(first["url"]).text == TEXT + "2,,,,\n"
    assert user.get(first["url"], params={"format": "json"}).json()[0]["price"] == 1.5
    admin.call("DELETE", f"feeds/{first['id']}")
    assert [user.get(feed["url"]).status_code for feed in (first, second)] == [404, 200]
    admin.call("PUT", "users/system-user", {"groups": []})
    assert user.get(second["url"]).status_code == 404
