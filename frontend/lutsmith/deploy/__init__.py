"""Executables, the HTTP server and its client, and clusters."""
