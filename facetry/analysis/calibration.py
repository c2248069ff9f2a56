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
class HeldOut:
    support: np.ndarray
    bias: np.ndarray
    targets: np.ndarray
    known_words: np.ndarray
    lengths: np.ndarray


@dataclass(frozen=True)
class Calibration:
    sharpness: float = 1.0
    """Multiplies the scores, so that a confidence of 0.8 is right four times in five."""
    known_share: float = 1.0
    """The share of an ordinary document's words that are in the vocabulary."""
    least_familiarity: float = 0.0

    def familiarity(
        self, support: np.ndarray, known_words: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        """How plainly a document points to one cluster, marked down for words never met."""
        assumed = _BENEFIT_OF_DOUBT * self.known_share
        known = np.minimum((known_words + assumed) / (lengths + _BENEFIT_OF_DOUBT), 1)
        plain = support.max(axis=1) if support.shape[1] > 1 else known_words > 0
        return plain * known**_KNOWN_WORDS_POWER

    def is_unfamiliar(
        self, support: np.ndarray, known_words: np.ndarray, lengths: np.ndarray
    ) -> np.ndarray:
        return self.familiarity(support, known_words, lengths) <= self.least_familiarity


def calibrate(held: HeldOut) -> Calibration:
    if not len(held.targets):
        return Calibration()
    present = held.bias > ABSENT / 2
    sharpness = fit_sharpness((held.support + held.bias)[:, present], held.targets[:, present])
    share = float(held.known_words.sum() / held.lengths.sum())
    familiarity = Calibration(sharpness, share).familiarity(
        held.support, held.known_words, held.lengths
    )
    least = np.quantile(familiarity, UNFAMILIAR_SHARE, method="lower")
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
