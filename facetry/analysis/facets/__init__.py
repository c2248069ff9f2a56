"""Find several ways to sort a corpus that differ from each other."""

from facetry.analysis.facets.discovery import discover

__all__ = ["discover"]
