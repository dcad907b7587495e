"""Other tools' exports. A file per tool knows its signature and the role of each column; `tools` lists them."""
