"""Where a course keeps its files, and what its manifests say."""
