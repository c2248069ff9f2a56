"""The peers, which run in an environment of their own: see requirements.txt here."""
