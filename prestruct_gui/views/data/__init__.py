"""The Data page and the import preview."""
