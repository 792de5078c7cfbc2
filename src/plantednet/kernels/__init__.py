"""What compiled code shares: numba's options and cache, SIMD lanes, random draws and hash sets."""
