"""Lobu's HTTP agent API, on our jobs."""
