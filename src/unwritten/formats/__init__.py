"""Files and arrays in, files out."""
