"""Where on the circle the nodes go."""
