"""Networks from raw edges, and to and from igraph, networkx and SciPy."""
