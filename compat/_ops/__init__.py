"""The tensor functions. Each checks its arguments, and then calls a kernel of the adapter."""
