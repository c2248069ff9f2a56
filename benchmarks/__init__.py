"""Quality and speed through the HTTP API, beside peers. Run `python -m benchmarks --help`."""
