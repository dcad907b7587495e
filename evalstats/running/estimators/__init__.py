"""The user's models before any fit: what they hold, how they are described, and how they are prepared."""
