"""What users write: the base of every spec, and the one reader that checks them."""
