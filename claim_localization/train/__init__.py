"""Training: examples, evidence injection, the one Accelerate loop, and the recipes that use it."""
