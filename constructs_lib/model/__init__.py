"""What a set of plain manifests means, for the checks, the testing API, `diff` and `graph` alike."""
