"""Runs each test once for every adapter in tests/sinks/targets."""

import importlib
import inspect
import pkgutil

import pytest

from tests.sinks import targets
from tests.sinks.target import TableTarget

ADAPTERS = {
    module.name: importlib.import_module(f"{targets.__name__}.{module.name}")
    for module in pkgutil.iter_modules(targets.__path__)
}


def _has_tables(name):
    classes = inspect.getmembers(ADAPTERS[name], inspect.isclass)
    return any(issubclass(found, TableTarget) for _, found in classes)


def _with_marks(name):
    return pytest.param(name, marks=getattr(ADAPTERS[name], "MARKS", ()))


@pytest.fixture(params=list(map(_with_marks, ADAPTERS)))
def target(request):
    unfit = getattr(ADAPTERS[request.param], "UNFIT", {})
    if request.node.originalname in unfit:
        pytest.skip(unfit[request.node.originalname])
    return ADAPTERS[request.param].make(request)


@pytest.fixture(params=list(filter(_has_tables, ADAPTERS)))
def table(request):
    """Only the targets that have column types and constraints of their own."""
    return ADAPTERS[request.param].make(request)
