"""Questions that we make ourselves."""
