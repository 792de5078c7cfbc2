"""Regularised spectral clustering: a small method that must be told the number of communities."""

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans, vq
from scipy.sparse.linalg import eigsh


def detect(adjacency, k, seed, tau):
    """`tau` times the mean degree is added to each degree, which tames the small ones."""
    rng, degrees = np.random.default_rng(seed), adjacency.sum(axis=1)
    scale = sparse.diags_array(1 / np.sqrt(degrees + tau * degrees.mean() + 1e-9))
    _, vectors = eigsh(scale @ adjacency @ scale, k, which="LA", v0=rng.random(len(degrees)))
    points = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    centres, _ = kmeans(points, k, iter=5, rng=rng)
    return vq(points, centres)[0]
