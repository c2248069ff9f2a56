"""Running services for any test. `-k embedded` or `-k scaled` picks one deployment."""

from contextlib import ExitStack
from itertools import count

import pytest

from tests.deployments.deployment import Deployment
from tests.deployments.servers import Servers, missing_programs

# So small that a corpus of some hundred documents has several shards, and fans out.
_SHARD_DOCUMENTS = 150


@pytest.fixture(scope="session")
def servers():
    if missing := missing_programs():
        pytest.skip(f"{', '.join(missing)} not installed; run .ci/services")
    with Servers() as running:
        yield running


@pytest.fixture(scope="session")
def embedded_service(tmp_path_factory):
    """`facetry serve`, with no key."""
    with Deployment(tmp_path_factory.mktemp("embedded"), plugins=True) as running:
        yield running


@pytest.fixture(scope="session")
def scaled_service(tmp_path_factory, servers):
    """An API and a worker over Redis, PostgreSQL and S3, with a key."""
    folder = tmp_path_factory.mktemp("scaled")
    with Deployment(folder, servers, plugins=True, shard_documents=_SHARD_DOCUMENTS) as running:
        yield running


@pytest.fixture(scope="session", params=["embedded", "scaled"])
def service(request):
    """Each deployment in turn."""
    return request.getfixturevalue(f"{request.param}_service")


@pytest.fixture
def deploy(tmp_path):
    """Starts a deployment for this test alone. It takes what `Deployment` takes after `folder`."""
    numbers = count()
    with ExitStack() as stack:
        yield lambda *servers, **settings: stack.enter_context(
            Deployment(tmp_path / f"deployment{next(numbers)}", *servers, **settings)
        )
