"""Runtimes that speak no gateway protocol. Clawplane keeps their agents, sessions and queues."""
