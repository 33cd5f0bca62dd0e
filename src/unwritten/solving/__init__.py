"""Fill in what an instance leaves open."""
