"""Gives agents their memory and their tools, whatever their runtime."""
