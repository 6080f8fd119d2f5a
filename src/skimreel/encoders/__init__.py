"""Pictures and text to vectors. The only importer of the model runtime."""
