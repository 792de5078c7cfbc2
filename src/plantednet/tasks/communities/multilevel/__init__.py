"""Louvain and Leiden, on one engine: move nodes, refine, merge, and repeat on the merged graph."""
