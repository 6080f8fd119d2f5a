"""Questions to relevance over time, and relevance to moments."""
