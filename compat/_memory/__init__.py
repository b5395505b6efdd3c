"""Memory: figures, caches, tracking and recovery."""
