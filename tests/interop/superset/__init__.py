"""Apache Superset, run for real. See docs/clients.md."""
