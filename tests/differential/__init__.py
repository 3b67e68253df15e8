"""Compares Freshet with PostgreSQL on generated SQL. See docs/testing.md."""
