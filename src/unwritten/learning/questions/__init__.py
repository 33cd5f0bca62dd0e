"""Settle doubtful rules by asking whether some assignments are acceptable."""
