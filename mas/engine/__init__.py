"""Blocks of agents, and the kernels that play their rounds. Nothing here knows of Ray."""
