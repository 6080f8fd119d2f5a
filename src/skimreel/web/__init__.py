"""The local page: parse, call Library, answer."""
