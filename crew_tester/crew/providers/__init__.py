"""One request to a model, and what each provider's answer means."""
