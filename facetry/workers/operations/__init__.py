"""What each kind of job does."""

from facetry.workers.contract import Operation
from facetry.workers.operations.algorithm import run_algorithm_job
from facetry.workers.operations.append import append
from facetry.workers.operations.extend import extend
from facetry.workers.operations.index import index
from facetry.workers.operations.placing import place_shards
from facetry.workers.operations.purge import purge
from facetry.workers.operations.refine import describe, feedback
from facetry.workers.operations.sharding import index_shards
from facetry.workers.operations.views import make_view

OPERATIONS: dict[str, Operation] = {
    "index": index,
    "append": append,
    "purge": purge,
    "algorithm": run_algorithm_job,
    "describe": describe,
    "feedback": feedback,
    "extend": extend,
    "review": make_view,
    "map": make_view,
    # Children, which users never see.
    "index_shards": index_shards,
    "place_shards": place_shards,
}
