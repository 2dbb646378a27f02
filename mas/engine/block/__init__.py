"""A block: some slots in some lanes, with their memory, their recorder and their snapshots."""
