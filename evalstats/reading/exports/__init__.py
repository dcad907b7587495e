"""Other tools' exports. Each is a `Spec` in the file of its family, and `tools` lists them."""
