"""The hyperbolic models of Muscoloni and Cannistraci (2018)."""
