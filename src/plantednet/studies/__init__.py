"""An experiment together with its report: the calls that users make."""
