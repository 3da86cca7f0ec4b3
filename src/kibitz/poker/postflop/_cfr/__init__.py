"""The solver's kernels, and the flat programs that they run."""
