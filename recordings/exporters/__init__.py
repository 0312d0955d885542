"""Flights leave the logbook: as one file for another PC, as BIDS, as CSV tables, or as labelled windows."""
