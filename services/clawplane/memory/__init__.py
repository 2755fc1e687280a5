"""Entities and facts, and their recall."""
