"""The suites that are written in Python. Each is run as a program."""
