"""The bits of evidence for a rule, against the bits that it takes to state it."""
