"""`plan`: the sample size that a study needs."""
