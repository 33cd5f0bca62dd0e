"""The small first-order language in which every rule and preference is a sentence."""
