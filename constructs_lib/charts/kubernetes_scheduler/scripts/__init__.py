"""What runs in the anchor."""
