"""The Models page: Reconstructability Analysis, as OCCAM users know it."""
