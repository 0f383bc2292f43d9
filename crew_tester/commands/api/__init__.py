"""The Python API, which the top package exports."""
