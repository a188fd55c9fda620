"""The implementation of tests/run."""
