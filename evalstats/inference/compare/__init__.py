"""`compare`: which models are better on one data set."""
