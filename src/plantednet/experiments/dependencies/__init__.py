"""The files that a user's method depends on, so that no row outlives an edit to one of them."""
