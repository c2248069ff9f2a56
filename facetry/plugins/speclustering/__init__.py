"""The `speclustering` algorithm, after Huang and Mitchell, "Text Clustering with Extended User
Feedback" (2006)."""

from facetry.plugins.speclustering.algorithm import SpeClustering

__all__ = ["SpeClustering"]
