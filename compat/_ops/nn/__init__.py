"""The functions of `compat.nn.functional`, with torch's signatures and meanings."""
