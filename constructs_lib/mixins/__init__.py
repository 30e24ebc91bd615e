"""Changes that cut across charts. Each mixin has a file, named after its `type` in a site."""
