"""What a table of results shows: means, rankings, tests and slopes."""
