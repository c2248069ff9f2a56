"""What a scorer's numbers mean, learned from documents that it was not fitted to."""

from dataclasses import dataclass

import numpy as np

from facetry.analysis.logistic import ABSENT
from facetry.analysis.mixture import softmax

UNFAMILIAR_SHARE = 0.05
"""About so many ordinary new documents are flagged: the price of showing a new theme."""
# A new theme brings new words. Powers from 2 to 4 separated held-out newsgroups about equally.
_KNOWN_WORDS_POWER = 3
# Words of ordinary text added to each document, so that one odd word cannot condemn a short one.
_BENEFIT_OF_DOUBT = 10
_SHARPNESS_RANGE = (0.05, 8.0)


@dataclass(frozen=True)
class Signs:
    """What shows, for each document, whether it is of a kind that the scorer knows."""

    support: np.ndarray
    known_words: np.ndarray
    lengths: np.ndarray
    closeness: np.ndarray | float
    """The cosine between its embedding and the nearest cluster's, or 1 without one."""


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0
    """Multiplies the scores, so that a confidence of 0.8 is right four times in five."""
    known_share: float = 1.0
    """The share of an ordinary document's words that are in the vocabulary."""
    least_familiarity: float = 0.0

    def familiarity(self, signs: Signs) -> np.ndarray:
        """How plainly a document points to one cluster, marked down for what is new in it."""
        known = signs.known_words + _BENEFIT_OF_DOUBT * self.known_share
        known = np.minimum(known / (signs.lengths + _BENEFIT_OF_DOUBT), 1)
        plain = signs.support.max(axis=1) if signs.support.shape[1] > 1 else signs.known_words > 0
        return plain * known**_KNOWN_WORDS_POWER * np.maximum(signs.closeness, 0) ** 2

    def is_unfamiliar(self, signs: Signs) -> np.ndarray:
        return self.familiarity(signs) <= self.least_familiarity


def calibrate(held_out: Signs, bias: np.ndarray, targets: np.ndarray) -> Calibration:
    if not len(targets):
        return Calibration()
    present = bias > ABSENT / 2
    sharpness = fit_sharpness((held_out.support + bias)[:, present], targets[:, present])
    share = float(held_out.known_words.sum() / held_out.lengths.sum())
    familiarity = Calibration(sharpness, share).familiarity(held_out)
    least = np.quantile(familiarity, UNFAMILIAR_SHARE, method="lower")
    # Just under it, or a tie among like documents would flag them all.
    return Calibration(sharpness, share, max(0.0, float(least) * 0.999))


def fit_sharpness(scores: np.ndarray, targets: np.ndarray) -> float:
    """The factor on `scores` under which `targets` are likeliest (temperature scaling)."""
    # As in Platt scaling, a few flawless documents do not prove certainty.
    doubt = 1 / (len(targets) + 2)
    wanted = (((1 - doubt) * targets + doubt / targets.shape[1]) * scores).sum()
    low, high = _SHARPNESS_RANGE
    for _ in range(9):
        middle = (low * high) ** 0.5
        too_sure = (softmax(scores * middle) * scores).sum() > wanted
        low, high = (low, middle) if too_sure else (middle, high)
    return float((low * high) ** 0.5)
