"""What other programs and the papers call the models' options. They are hints, not aliases."""

from collections.abc import Collection

# From networkx, NetworKit, igraph, ABCD, the original C++ and MATLAB programs, and the papers.
# A word may stand in several rows. The first whose option the model has is the one meant.
_SYNONYMS = {
    "n": "N nodes num_nodes n_nodes number_of_nodes",
    "mixing": "mu mut mu_t μ mixing_parameter xi z_out zout p_out",
    "weight_mixing": "muw mu_w μ_w",
    "mean_degree": "k average_degree avg_degree avgDegree avg_deg avgk k_avg kavg k_mean degree "
    "min_degree d_min mink kmin k_min",
    "m": "k average_degree avg_degree mean_degree",
    "max_degree": "maxk kmax k_max max_k max_deg d_max",
    "gamma": "tau1 t1 τ1 tau γ exponent degree_exponent nodeDegreeExp",
    "size_exponent": "tau2 t2 τ2 community_exponent communitySizeExp",
    "min_community": "minc cmin c_min smin s_min min_size min_community_size",
    "max_community": "maxc cmax c_max smax s_max max_size max_community_size",
    "community_sizes": "sizes",
    "degrees": "deg_sequence degree_sequence sequence",
    "overlapping_nodes": "on overlap",
    "memberships": "om",
    "temperature": "T temp",
    "communities": "C l groups n_communities num_communities",
    "mixture": "distr distribution",
    "centres": "centers means",
    "spread": "sigma σ",
    "proportions": "rho ρ",
    "attractiveness": "Lambda Λ",
    "temptation": "b",
    "selection": "epsilon eps ε",
    "seed": "random_state random_seed rng",
}
# One symbol with several meanings, all of which are named.
_AMBIGUOUS = {
    "beta": ("size_exponent", "weight_exponent"),
    "β": ("size_exponent", "weight_exponent"),
    "mu": ("mixing", "centres"),
    "μ": ("mixing", "centres"),
}


def _plain(word: str) -> str:
    return word.lower().replace("_", "").replace("-", "")


def our_names(word: str, options: Collection[str]) -> list[str]:
    """The options that an unknown word is likely to stand for."""
    word = _plain(word)
    if word in _AMBIGUOUS:
        meant = [name for name in _AMBIGUOUS[word] if name in options]
        # In the hyperbolic models, β is the popularity fading 1 / (γ − 1).
        return meant or ["gamma"] * (word in ("beta", "β") and "gamma" in options)
    return [
        name
        for name, words in _SYNONYMS.items()
        if name in options and word in map(_plain, [name, *words.split()])
    ][:1]
