"""Nexmark, the auction benchmark. docs/performance.md gives the method."""
