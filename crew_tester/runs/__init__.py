"""Storing results, statistics, gates and comparison."""
