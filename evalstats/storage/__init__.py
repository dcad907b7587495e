"""The saved run: its current format, and the migration of older ones."""
