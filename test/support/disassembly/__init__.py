"""Reads the instructions of a built module, for the benchmark's models and the tests."""
