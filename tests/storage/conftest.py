import pytest

from facetry.settings import Settings
from facetry.storage.stores import Stores


@pytest.fixture(params=["embedded", "scaled"])
def settings(request, tmp_path):
    """For empty stores: SQLite and a folder, then PostgreSQL and S3."""
    if request.param == "embedded":
        return Settings(data=tmp_path)
    return Settings(data=tmp_path, **request.getfixturevalue("servers").fresh_settings())


@pytest.fixture
def stores(settings):
    opened = Stores(settings)
    yield opened
    opened.database.close()
