"""The saved run: the archive, the manifest in it, and the migration of older formats."""
