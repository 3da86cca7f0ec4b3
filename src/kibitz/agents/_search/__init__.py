"""The searching players, as kernels."""
