"""`rank`: which models are better over several data sets."""
