"""Memory: statistics, caches, tracking and recovery."""
