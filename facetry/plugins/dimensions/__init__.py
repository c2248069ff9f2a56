"""The `dimensions` algorithm, after Dasgupta and Ng, "Mining Clustering Dimensions" (2010)."""

from facetry.plugins.dimensions.algorithm import Dimensions

__all__ = ["Dimensions"]
