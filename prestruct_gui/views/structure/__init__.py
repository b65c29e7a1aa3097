"""The Structure page: from the evidence to a structure and its network."""
