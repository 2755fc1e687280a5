"""The API: protos and the stubs that `make protos` generates from them."""
