"""The driver for OpenClaw gateways, protocols 3 and 4."""
