"""Runs code that was written for torch on another framework, by rewriting it as it is imported.

adopt, launcher    say which modules
importing, cache   find and compile them
rewriting          turns each operator and tensor member into a guard
runtime            is what the guards call: `compat.torch` for a tensor, Python for the rest
"""
