"""Learn the unwritten rules behind past solutions, check new ones and generate more."""
