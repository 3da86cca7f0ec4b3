"""What every layer needs: errors, files, caches, estimates, progress and kernels."""
