"""Turn an answer, or a new period, into an edit of the sheet that was read."""
