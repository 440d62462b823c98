"""The Linux side: a warm parent to fork kernels from, and their confinement."""
