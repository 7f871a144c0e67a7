"""Sources against sinks, by mode, shape and interface, ranked by the gap to the fastest peer."""
