from marshmallow import Schema, fields
from marshmallow.validate import Range
from sklearn.cluster import BisectingKMeans

from facetry.plugins import Algorithm, Clustering, Context, Corpus


class Bisecting(Algorithm):
    """Keep cutting the most scattered cluster in two."""

    class Params(Schema):
        n_clusters = fields.Integer(strict=True, load_default=8, validate=Range(2, 200))

    def run(self, corpus: Corpus, context: Context, *, n_clusters: int) -> list[Clustering]:
        model = BisectingKMeans(n_clusters, n_init=3, random_state=context.seed)
        return [Clustering(labels=model.fit_predict(corpus.vectors))]
