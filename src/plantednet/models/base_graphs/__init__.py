"""Random graphs without communities, on which LFR builds."""
