"""The two papers, from the ordinary experiment files in this folder."""
