"""The client that the services share."""

import ssl

import pytest

from harness.certificate import self_signed
from tests.services.maprdb import MaprDb
from tests.services.stand_in import serving

TEXT = "id,v\n1,a\n"
KEY = ["--key", "id"]


def test_a_certificate_and_its_name_are_checked(wharf, send):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*self_signed(wharf.folder))
    with serving(MaprDb(), tls) as gateway:
        url = f"maprdb://etl@127.0.0.1:{gateway.port}/apps/t"
        for refused in [url, url.replace("127.0.0.1", "localhost") + "?ca=ca.pem"]:
            assert "certificate" in send(TEXT, refused, *KEY, status=1)["error"]["message"]
        assert gateway.requests == []
        send(TEXT, url + "?ca=ca.pem", *KEY)
        assert gateway.values() == {"1": "a"}


def test_a_redirect_is_followed_only_on_the_same_server(send, maprdb):
    maprdb.inject("PUT", 307, headers={"Location": "/api/v2/table/%2Fapps%2Ft"})
    send(TEXT, maprdb.url(), *KEY)
    with serving(MaprDb()) as other:
        maprdb.inject("GET", 307, headers={"Location": f"http://127.0.0.1:{other.port}/"})
        assert "redirects" in send(TEXT, maprdb.url(), *KEY, status=1)["error"]["message"]
        assert (other.requests, maprdb.values()) == ([], {"1": "a"})


def test_a_proxy_is_used_unless_the_host_is_exempt(send, maprdb):
    with serving(MaprDb()) as proxy:
        env = {"http_proxy": f"http://127.0.0.1:{proxy.port}"}
        send(TEXT, maprdb.url(), *KEY, env=env)
        assert (proxy.values(), maprdb.requests) == ({"1": "a"}, [])
        send(TEXT, maprdb.url(), *KEY, env=env | {"no_proxy": "127.0.0.1"})
        assert maprdb.values() == {"1": "a"}


def test_a_stall_ends_with_the_timeout_and_an_outage_with_retry(send, maprdb):
    maprdb.inject("GET", "stall")
    assert (
        send(TEXT, maprdb.url(), *KEY, "--timeout", "300ms", status=1)["error"]["code"] == "timeout"
    )
    maprdb.inject("GET", 502, times=6)
    send(TEXT, maprdb.url(), *KEY, "--retry", "1")
    assert maprdb.values() == {"1": "a"}


@pytest.mark.parametrize("service", ["maprdb", "powerbi"])
@pytest.mark.parametrize("settings", ["", "&sesame", "&x=sesame"])
def test_a_secret_is_never_printed(request, wharf, service, settings):
    url = request.getfixturevalue(service).url(settings=settings).replace("@", ":sesame@", 1)
    result = wharf.run(
        "export", wharf.write("t.csv", TEXT), url, "--json", *KEY * (service == "maprdb")
    )
    assert result.returncode == (2 if settings else 1)
    assert "sesame" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "options", ["--owner|x", "--retention|fifo", "--changes", "--to-format|csv"]
)
def test_an_option_of_another_target_is_refused_by_name(send, maprdb, options):
    error = send(TEXT, maprdb.url(), *KEY, *options.split("|"), status=2)["error"]
    assert error["message"] == f"{options.split('|')[0]} does not apply to MapR-DB"
