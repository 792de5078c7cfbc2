"""Community detection: its methods and scores."""
