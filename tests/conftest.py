import os

import pytest

from facetry.errors import Unavailable
from facetry.settings import DEFAULT_ENCODER
from tests.deployments.fixtures import (  # noqa: F401
    deploy,
    embedded_service,
    scaled_service,
    servers,
    service,
)

# Tests start their own services, and must never reach a developer's real one.
for _name in [name for name in os.environ if name.startswith("FACETRY_")]:
    if _name != "FACETRY_THREADS":
        del os.environ[_name]


@pytest.fixture(scope="session")
def encoder():
    from facetry.text.encoder import load_encoder

    try:
        return load_encoder(DEFAULT_ENCODER, None)
    except Unavailable as error:
        pytest.skip(error.detail)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI nothing may be skipped: {report.longrepr}"
    return report
