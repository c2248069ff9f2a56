from dataclasses import fields
from pathlib import Path

import pytest

from facetry.errors import InvalidInput
from facetry.settings import GIB, Limits, Settings


def test_each_kind_of_value_is_read():
    settings = Settings.from_environment(
        {
            "FACETRY_THREADS": "3",
            "FACETRY_LEASE_SECONDS": "2.5",
            "FACETRY_ENCODERS": "a/one, b/two",
            "FACETRY_ENCODER_FOLDER": "/models",
            "FACETRY_MAX_UPLOAD_BYTES": "1.5GiB",
            "FACETRY_MAX_CLUSTERS": "",
        }
    )
    assert (settings.threads, settings.lease_seconds) == (3, 2.5)
    assert (settings.encoders, settings.encoder_folder) == (("a/one", "b/two"), Path("/models"))
    assert settings.limits == Limits(upload_bytes=3 * GIB // 2)


@pytest.mark.parametrize("value", ["many", "0", "-1", "2.5", "GiB", "infGiB"])
def test_a_bad_number_names_its_variable(value):
    with pytest.raises(InvalidInput, match="FACETRY_MAX_DOCUMENTS"):
        Settings.from_environment({"FACETRY_MAX_DOCUMENTS": value})


def test_printing_the_settings_shows_no_secret():
    names = ("BROKER_URL", "DATABASE_URL", "S3_SECRET_KEY", "FIRST_KEY")
    assert "hunter2" not in repr(
        Settings.from_environment({f"FACETRY_{n}": "sqlite:///hunter2" for n in names})
    )


def test_every_setting_is_documented():
    page = (Path(__file__).parents[1] / "docs" / "operating.md").read_text()
    variables = [f"FACETRY_{field.name}" for field in fields(Settings) if field.name != "limits"]
    variables += [f"FACETRY_MAX_{field.name}" for field in fields(Limits)]
    assert [name for name in map(str.upper, variables) if f"`{name}`" not in page] == []
