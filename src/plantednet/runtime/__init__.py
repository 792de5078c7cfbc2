"""Files, threads, memory, seeds and options. Nothing here knows about networks."""
