"""Stand-ins for the numbers that may change from one replay of a trace to the next."""
