"""Placements, the actor and the coordinator. The only code that imports Ray."""
