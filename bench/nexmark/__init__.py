"""Nexmark, the auction benchmark. docs/benchmarks.md gives the method."""
