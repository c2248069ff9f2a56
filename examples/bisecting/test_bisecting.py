from facetry_bisecting import Bisecting

from facetry.plugins.conformance import AlgorithmConformance


class TestBisecting(AlgorithmConformance):
    algorithm = Bisecting()
    params = {"n_clusters": 4}  # noqa: RUF012
