"""One small writer for each format. The suffix of the file's name picks it."""
