"""Files, tokens, the corpus index and encoders."""
