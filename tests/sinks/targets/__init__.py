"""One adapter for each sink. Every module here is run through the conformance suite.

A module defines `make(request)`, which returns a `Target` that does not exist yet. It may give
`MARKS` to its tests, and name in `UNFIT` those that do not apply, each with the reason.
"""
