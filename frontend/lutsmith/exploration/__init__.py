"""What a circuit will cost, what the alternatives were, and the pictures that show it."""
