"""Discover, refine and merge the ways that a pile of text can be sorted."""
