"""What `Library` does for each call, and what it returns. Only these join the features to each other."""
