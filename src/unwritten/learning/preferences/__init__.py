"""Sparse programs: weighted terms over Booleans and hyperplanes, learned from labelled rows."""
