"""A site file, and the stages that turn specs into objects."""
