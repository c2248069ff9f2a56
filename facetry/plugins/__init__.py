"""The plugin contract, and the three algorithms that come with Facetry."""

from facetry.analysis.clustering import Clustering
from facetry.analysis.organization import Labelling
from facetry.plugins.contract import Algorithm, Context, OrganizationField
from facetry.text.corpus import Corpus

__all__ = ["Algorithm", "Clustering", "Context", "Corpus", "Labelling", "OrganizationField"]
