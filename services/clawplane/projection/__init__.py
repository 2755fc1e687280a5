"""The projection service: the event log, and the read models that are folded from it."""
