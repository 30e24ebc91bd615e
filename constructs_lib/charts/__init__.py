"""One folder for each chart: its `spec`, its `render`, its `construct` and the `scripts` of its pods."""
