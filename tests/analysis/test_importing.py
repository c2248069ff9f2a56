from dataclasses import replace

import numpy as np
import pytest

from facetry.analysis.dates import periods_of
from facetry.analysis.importing import extend_labels, import_labels
from facetry.analysis.organization import Reason
from facetry.errors import InvalidInput


def sizes(organization):
    return [(cluster.name, cluster.size) for cluster in organization.clusters]


def test_labels_may_be_partial_and_several():
    values = ["10", "2; 10", None, " ", [2, "b"]]
    organization = import_labels("tags", np.arange(1, 6), values, separator=";")
    assert sizes(organization) == [("2", 2), ("10", 2), ("b", 1)]
    assert organization.assignments.positions.tolist() == [1, 2, 2, 3, 4, 5, 5]
    assert (organization.assignments.reasons == Reason.UNLABELLED).sum() == 2


def test_a_label_follows_its_renamed_cluster_and_a_new_one_gets_its_own():
    organization = import_labels("tags", np.array([1, 2]), ["a", "b"])
    first, second = organization.clusters
    renamed = replace(organization, clusters=[replace(first, name="Alpha"), second])
    extended = extend_labels(renamed, np.arange(1, 5), ["a", "b", "a", "c"])
    assert sizes(extended) == [("Alpha", 2), ("b", 1), ("c", 1)]
    assert [cluster.id for cluster in extended.clusters] == ["k1", "k2", "k3"]


@pytest.mark.parametrize(
    ("values", "code"), [([None, ""], "no_labels"), (list(range(1001)), "too_many_clusters")]
)
def test_unusable_labels_are_refused(values, code):
    with pytest.raises(InvalidInput) as refusal:
        import_labels("tags", np.arange(len(values)), values)
    assert refusal.value.code == code


@pytest.mark.parametrize(
    ("dates", "by", "periods"),
    [
        (["2024-02-01T23:30:00-08:00", "2024/03/01"], "day", ["2024-02-01", "2024-03-01"]),
        (["Mon, 14 May 2001 16:39:00 -0700 (PDT)", "26-FEB-1987"], "month", ["2001-05", "1987-02"]),
        (["01/02/2024", "25/02/2024", "2024/03/01"], "month", ["2024-02", "2024-02", "2024-03"]),
        (["01/02/2024", "02/25/2024"], "month", ["2024-01", "2024-02"]),
        (["01.02.2024", "March 2023"], "month", ["2024-02", "2023-03"]),
        (["2024-12-30", "1700000000"], "week", ["2025-W01", "2023-W46"]),
        (["01/02/2024", "1999"], "year", ["2024", "1999"]),
    ],
)
def test_dates_as_people_write_them(dates, by, periods):
    assert list(periods_of(dates, by).values()) == periods


@pytest.mark.parametrize(
    ("dates", "cause"),
    [
        (["01/02/2024"], "its day or its month"),
        (["25/01/2024", "01/25/2024"], "but '01/25/2024'"),
        (["soon"], "'soon' is not a date"),
        (["1999"], "does not say its month"),
    ],
)
def test_no_date_is_guessed(dates, cause):
    with pytest.raises(InvalidInput, match=cause):
        periods_of(dates, "month")
