"""Compares views over event time with a naive reference. See docs/testing.md."""
