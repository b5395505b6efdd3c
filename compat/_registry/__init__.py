"""Finds the frameworks, chooses one, and maps each tensor to its adapter."""
