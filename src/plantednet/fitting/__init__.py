"""A model's parameters from the user's own network."""
