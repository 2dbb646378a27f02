"""From a scenario to batches and shards: what is run, and how it is cut. Nothing here loads Numba."""
