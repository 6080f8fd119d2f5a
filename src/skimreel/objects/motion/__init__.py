"""Discover the things that move, after Sivic, Schaffalitzky and Zisserman's object-level grouping."""
