"""What the server does for the web app: its files, drafts of jobs, and settings."""

import re

import httpx
import pytest

from harness.server import running_mailpit


def test_the_app_is_served_under_a_strict_policy(admin):
    pages = [admin.get(admin.server.url + path) for path in ("/", "/runs/7")]
    nonces = [re.search("'nonce-(\\w+)'", p.headers["content-security-policy"])[1] for p in pages]
    assert nonces[0] != nonces[1]
    assert nonces[0] in pages[0].text
    assert not re.search("unsafe|http|\\*|,", pages[0].headers["content-security-policy"])
    script = admin.server.url + re.search('src="(/assets/.*?js)"', pages[0].text)[1]
    packed, plain = admin.get(script), admin.get(script, headers={"Accept-Encoding": "identity"})
    assert (packed.headers["content-encoding"], packed.text) == ("gzip", plain.text)
    assert "immutable" in plain.headers["cache-control"]
    for path in ("/assets/none.js", "/index.html", "/api/v1/files"):
        assert admin.get(admin.server.url + path).status_code == 404


def test_a_draft_is_checked_and_rehearsed_without_a_trace(home, admin):
    home.write("t.csv", "id,n,word\n1,x,\n2,3,a\n,y,b\n")
    home.apply(uploads={"/t": {"file": "t.csv"}})
    job = {"source": "sheet:/t", "target": "t.db", "table": "t", "on-invalid": "drop"}
    draft = {"path": "/j", "definition": job | {"type": {"n": "integer"}, "required": ["id"]}}
    cells = admin.call("POST", "mapping-checks", draft)["items"]
    assert {(cell["row"], cell["column"]) for cell in cells} == {(0, "n"), (2, "n"), (2, "id")}
    assert len(admin.call("POST", "mapping-checks", draft | {"limit": 2})["items"]) == 1
    report = admin.call("POST", "dry-runs", draft)
    assert (report["rows"]["written"], report["rows"]["rejected"]) == (1, 2)
    assert not (home.files / "t.db").exists()
    assert [item["path"] for item in admin.call("GET", "objects")["items"]] == ["/t"]
    for call in ("mapping-checks", "dry-runs"):
        admin.call("POST", call, {"path": "/j", "definition": job | {"target": "/tmp/t.db"}}, 403)


def test_runs_are_found_by_name_and_tag(admin):
    sheets = {"t": {"sql": "select 1 as n", "keep": True}}
    for path, tags in [("/sales/Daily", ["eu", "etl"]), ("/other", "eu")]:
        admin.create("workbook", path, sheets=sheets, tags=tags)
        admin.run(path)
    for filters, count in [({"search": "dail"}, 1), ({"tag": "eu"}, 2), ({"tag": "e"}, 0)]:
        assert len(admin.call("GET", "runs", **filters)["items"]) == count


def test_an_admin_saves_the_mail_server(home, admin):
    with running_mailpit() as (smtp, mailbox):
        server = {"url": smtp, "from": "wharf@example.com"}
        admin.call("PUT", "mail", server)
        assert admin.call("POST", "mail/test", {"to": "ann@example.com"}) == {"status": "ok"}
        assert httpx.get(f"{mailbox}/messages", trust_env=False).json()["total"] == 1
    admin.call("PUT", "mail", server | {"user": "u", "password": "s3cret"})
    admin.call("PUT", "mail", server | {"user": "u"})
    assert admin.call("GET", "mail")["has_password"]
    assert "s3cret" not in (home.folder / "saved.toml").read_text()
    admin.call("PUT", "mail", server | {"url": "smtp://other.invalid", "user": "u"})
    assert not admin.call("GET", "mail")["has_password"]
    admin.call("PUT", "mail", server | {"user": "${env:HOME}"}, 403)
    home.set('mail.url = "smtp://fixed.invalid"')
    admin.call("PUT", "mail", server, 409)
    assert admin.call("GET", "mail")["url"] == "smtp://fixed.invalid"


@pytest.mark.parametrize("setting", ['[clusters.own]\nmaster = "m"', '"clusters.own.master" = "m"'])
def test_an_admin_saves_clusters(home, admin, user, setting):
    home.set(setting)
    admin.call("PUT", "clusters/big", {"master": "spark://big.invalid:7077"})
    admin.call("PUT", "clusters/own", {"master": "local"}, 409)
    admin.call("PUT", "clusters/a.b", {"master": "local"}, 422)
    assert user.call("GET", "clusters")["items"] == [
        {"name": "big", "is_fixed": False},
        {"name": "own", "is_fixed": True},
    ]
    job = {"source": "t.csv", "target": "out/", "cluster": "big"}
    user.create("job", "/j", **job)
    admin.call("DELETE", "clusters/big")
    user.create("job", "/k", 403, **job)
