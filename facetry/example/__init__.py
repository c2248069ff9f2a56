"""400 model-written, model-labelled reviews, which can be sorted by `topic` or by `tone`.

`folder` and `tag` are two filing schemes made from those labels, with gaps and slips added.
"""

from pathlib import Path

REVIEWS = Path(__file__).with_name("reviews.csv")
