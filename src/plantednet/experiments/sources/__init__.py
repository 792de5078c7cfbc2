"""Where an experiment's networks come from: models, files, functions and objects."""
