"""The Gateway in front of the public APIs."""
