"""The layers, in files with the names of torch's. They keep its signatures, attributes and keys."""
