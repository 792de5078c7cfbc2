"""The Network, its communities and geometry, and conversions."""
