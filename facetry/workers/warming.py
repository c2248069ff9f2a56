"""Tiny pieces of real work that load a new runner's libraries and compiled kernels."""

from facetry.settings import Settings


class WarmUp:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def step(self) -> bool:
        """Do the next piece, and say whether it was the last."""
        return True
