from pathlib import Path

import pytest

from harness.hyper import HYPERD
from tests.services.maprdb import MaprDb, serving_grpc
from tests.services.powerbi import PowerBi
from tests.services.stand_in import PASSWORD, serving
from tests.services.tableau import Tableau
from tests.sinks.targets.hyper_file import shared_engine


@pytest.fixture
def engine(request, wharf):
    wharf.env["WHARF_HYPERD"] = str(HYPERD)
    return shared_engine(request.config)


@pytest.fixture
def tableau(engine, tmp_path_factory):
    with serving(Tableau(engine, tmp_path_factory.mktemp("tableau"))) as service:
        yield service


@pytest.fixture
def powerbi():
    with serving(PowerBi()) as service:
        yield service


@pytest.fixture
def maprdb():
    with serving(MaprDb()) as service, serving_grpc(service):
        yield service


@pytest.fixture
def send(wharf):
    """Exports a file, or CSV text as t.csv, with the right password. Returns the report."""

    def export(source, url, *options, **keywords):
        source = wharf.write("t.csv", source) if isinstance(source, str) else source
        login = ["--password-file", wharf.write("secret", PASSWORD), "--retry-delay", "10ms"]
        return wharf.export(source, url, *login, *options, **keywords)

    return export


@pytest.fixture
def contracts():
    """The vendors' own descriptions."""
    folder = Path(__file__).parents[3] / "shared" / "contracts"
    if not folder.is_dir():
        pytest.skip("the vendors' sample files are absent")
    return folder
