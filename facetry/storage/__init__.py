"""Records in SQL and files in an object store."""
