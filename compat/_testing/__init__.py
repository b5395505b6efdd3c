"""Assertions for users' tests."""
