"""Fixtures that every Python test may use."""
