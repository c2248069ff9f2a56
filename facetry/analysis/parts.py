"""Stored values are JSON facts beside named arrays. These nest one such value in another."""

from typing import Any

import numpy as np

Packed = tuple[dict[str, Any], dict[str, np.ndarray]]


def nest(**parts: Packed) -> Packed:
    facts = {name: own for name, (own, _) in parts.items()}
    arrays = {
        f"{name}.{key}": array for name, (_, own) in parts.items() for key, array in own.items()
    }
    return facts, arrays


def unnest(name: str, facts: dict[str, Any], arrays: dict[str, np.ndarray]) -> Packed:
    prefix = f"{name}."
    own = {
        key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)
    }
    return facts[name], own
