"""Crashes and long runs. See docs/endurance.md."""
