"""Spectral clustering with the Bethe Hessian."""

import math
from typing import Annotated, Any

import numpy as np
from threadpoolctl import threadpool_limits

from plantednet import references as papers
from plantednet.runtime.arrays import Array
from plantednet.runtime.interrupts import interruptible
from plantednet.runtime.options import option
from plantednet.runtime.seeds import stream
from plantednet.tasks.communities.eigenspace import leading_space
from plantednet.tasks.communities.given_k import require_k_within
from plantednet.tasks.communities.k_means import k_means
from plantednet.tasks.method import method

_NEGLIGIBLE = 1e-3


@method(papers.SAADE_2014, graph="scipy", by_default=False)
def spectral(
    adjacency: Any,
    seed: int,
    *,
    k: Annotated[
        int | None, option("The number of communities. It is estimated if not given.", ge=1)
    ] = None,
) -> Array:
    """Clusters the Bethe Hessian's lowest eigenvectors, of which each negative one gives a group.

    The Hessian is H = M − rA, where M = D + (r² − 1)I. Scaled by its diagonal M it keeps its number
    of negative eigenvalues, and hubs no longer stretch its spectrum. Those are then the eigenvalues
    of the scaled A that are above 1 / r.
    """
    from scipy import linalg, sparse  # noqa: F401  The limit below must find SciPy's BLAS loaded.
    from scipy.sparse.csgraph import connected_components

    n, rng = adjacency.shape[0], stream(seed, "spectral")
    require_k_within(n, k or 0, "spectral")
    degrees = np.diff(adjacency.indptr).astype(float)
    branching = (degrees**2).sum() / max(1, degrees.sum()) - 1
    if k is None and branching <= 1:  # At r = 1 it is the Laplacian, whose zeros are components.
        return np.asarray(connected_components(adjacency, directed=False)[1])
    branching = max(1, branching)
    scale = sparse.diags_array(np.maximum(1, degrees + branching - 1) ** -0.5)
    scaled = (scale @ adjacency @ scale).astype(np.float32)

    def find() -> Array:
        points, count = leading_space(scaled, k, 1 / math.sqrt(branching), rng)
        if count <= 1:
            return np.zeros(n, np.int64)
        # A row's length tells the node's degree, and its direction the community.
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        return k_means(points / np.maximum(lengths, _NEGLIGIBLE * lengths.mean()), count, rng)

    with threadpool_limits(1, "blas"):  # BLAS rounds differently on each number of threads.
        return interruptible(find, size=100 * adjacency.nnz)
