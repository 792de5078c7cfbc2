"""A folder of its own, because it goes on the PYTHONPATH of the programs that a method starts."""
