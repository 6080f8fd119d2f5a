"""What a library keeps: a SQLite catalogue and mapped vectors. docs/store.md describes the format."""
