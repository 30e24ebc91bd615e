"""Code that runs in pods. It uses the standard library of Python 3.10, and what its image has."""
