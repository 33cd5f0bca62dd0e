"""Hold a schedule against what is usual: counts, their levels, and the surprise between them."""
