"""Each format turns results into the bytes of one or more files."""
