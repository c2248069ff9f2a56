"""The plugin contract, and the three algorithms that come with Facetry."""
