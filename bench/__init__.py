"""Times Wharf beside its peers. Run it with ./dev bench."""
