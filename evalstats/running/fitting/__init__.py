"""Making the fits: on one split, in parallel, from the cache or in closed form."""
