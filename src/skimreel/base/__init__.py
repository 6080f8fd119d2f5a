"""Small tools that every part may use. They know nothing of models, the store or FFmpeg."""
