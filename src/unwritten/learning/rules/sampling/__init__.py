"""Null samples: assignments that meet the rules so far, and are otherwise left to chance."""
