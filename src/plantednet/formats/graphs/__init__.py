"""Formats that describe a whole graph, with a file for each."""
