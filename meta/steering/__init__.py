"""Leading opponents who sample from what they have learned."""
