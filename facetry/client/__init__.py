"""A typed client for the HTTP API. With no URL, it starts a private service of its own."""

from facetry.client import feedback
from facetry.client.client import Client
from facetry.client.corpus import Corpus
from facetry.client.errors import ClientError, JobFailed, ServiceError, Unreachable
from facetry.client.job import Job
from facetry.client.organization import Organization, Organizations
from facetry.client.records import Cluster, Comparison, Review, Rows

__all__ = [
    "Client",
    "ClientError",
    "Cluster",
    "Comparison",
    "Corpus",
    "Job",
    "JobFailed",
    "Organization",
    "Organizations",
    "Review",
    "Rows",
    "ServiceError",
    "Unreachable",
    "feedback",
]
