"""Model versions, jobs and stored files."""
