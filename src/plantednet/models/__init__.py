"""Parameters in, Network out."""
