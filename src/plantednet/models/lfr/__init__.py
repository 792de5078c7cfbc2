"""LFR on a base network (Orman and Labatut, 2010)."""
