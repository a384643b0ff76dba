"""Runs tenspace-bench and its peers, and reports on the results."""
