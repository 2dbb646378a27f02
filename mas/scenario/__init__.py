"""Scenarios: typed models, the YAML layer over them, and sweeps."""
