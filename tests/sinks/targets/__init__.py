"""One adapter for each sink. Every module here is run through the conformance suite.

A module defines `make(request)`, which returns a `Target` that does not exist yet.
"""
