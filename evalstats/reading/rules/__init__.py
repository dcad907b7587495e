"""The rules that infer what nobody has declared. docs/reading.md states them for users."""
