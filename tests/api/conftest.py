import pytest

from tests.api.helpers import Api, reviews


@pytest.fixture(scope="session")
def api(service):
    return Api(service.http)


@pytest.fixture(scope="session")
def embedded(embedded_service):
    """For behaviour that no store or broker has a part in."""
    return Api(embedded_service.http)


@pytest.fixture(scope="session")
def corpus(api):
    """The bundled reviews. Tests may add organizations to it, and must leave its documents."""
    return api.upload(reviews(), organization=["topic", "tone"], name="reviews")


@pytest.fixture(scope="session")
def topic(api, corpus):
    return api.get(f"/v1/organizations/{corpus['organizations'][0]['id']}")


@pytest.fixture(scope="session")
def tone(api, corpus):
    return api.get(f"/v1/organizations/{corpus['organizations'][1]['id']}")


@pytest.fixture(scope="session")
def clustered(api, corpus):
    return api.organize(corpus, "speclustering", n_clusters=4)
