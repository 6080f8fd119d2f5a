"""Video files to shots and vectors, in resumable units of work."""
