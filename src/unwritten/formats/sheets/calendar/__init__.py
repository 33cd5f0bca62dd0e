"""Days: how sheets head them, which dates those are, and how others would be written."""
