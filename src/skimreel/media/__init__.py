"""Reading and writing video files. The only importer of PyAV."""
