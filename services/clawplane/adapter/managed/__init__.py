"""Managed agents: those that Clawplane runs itself, in the sandboxes of its workers."""
