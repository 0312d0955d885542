"""What a flight is: streams, marks, the journal, the sealed store and the importers."""
