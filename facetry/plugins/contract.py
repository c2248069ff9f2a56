"""What an algorithm plugin implements, and what the host hands it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar

from marshmallow import Schema, fields

from facetry.analysis.clustering import Clustering


class OrganizationField(fields.String):
    """A parameter that names an organization of the corpus. It reaches `run` as a `Labelling`."""

    def __init__(self, **options: Any) -> None:
        metadata = {**options.pop("metadata", {}), "format": "organization"}
        super().__init__(metadata=metadata, **options)


@dataclass
class Context:
    """One run's seed, and its ways to report back."""

    seed: int = 0
    progress: Callable[[float, str], None] = lambda fraction, stage: None
    """Call with the share of the work that is done, and a word for what comes next."""
    notices: list[str] = field(default_factory=list)
    diagnostics: dict[str, Any] = field(default_factory=dict)


class Algorithm(ABC):
    """Subclass this and list it in the entry point group `facetry.algorithms`.

    The subclass's docstring is the description that users see.
    """

    version: ClassVar[str] = "1.0.0"

    class Params(Schema):
        """Declared once: validation, OpenAPI and the web form all come from it."""

    @property
    @abstractmethod
    def run(self) -> Callable[..., list[Clustering]]:
        """Define `run(self, corpus, context, **params)`, with one keyword for each parameter."""
