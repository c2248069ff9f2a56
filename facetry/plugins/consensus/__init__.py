"""Merge several organizations into one (Romeo, Tagarelli, Gullo and Greco 2013)."""

from facetry.plugins.consensus.algorithm import Consensus

__all__ = ["Consensus"]
