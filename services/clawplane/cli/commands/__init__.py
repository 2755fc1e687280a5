"""A module for each noun, with its commands in `app`.

`clawplane --help` imports them all, so a command that needs a service's code imports it as it runs.
"""
