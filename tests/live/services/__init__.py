"""A package, so that its cloud stops when its tests are done."""
