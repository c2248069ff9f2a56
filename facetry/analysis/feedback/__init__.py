"""One feedback engine for every organization, wherever it came from."""

from facetry.analysis.feedback.checks import check_feedback
from facetry.analysis.feedback.lists import apply_to_lists
from facetry.analysis.feedback.memory import bind, forget
from facetry.analysis.feedback.round import apply_feedback
from facetry.analysis.feedback.steering import steer

__all__ = ["apply_feedback", "apply_to_lists", "bind", "check_feedback", "forget", "steer"]
