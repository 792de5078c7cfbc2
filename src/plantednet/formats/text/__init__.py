"""Edge lists and label files, as people save them."""
