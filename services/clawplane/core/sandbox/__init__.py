"""Runs a program under bubblewrap, with the proxy as its only way out."""
