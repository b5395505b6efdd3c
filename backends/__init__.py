"""The adapters, one package per framework. Private, and loaded by name by the registry."""
