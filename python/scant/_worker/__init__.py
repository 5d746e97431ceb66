"""The process that runs data sources for the engine. Its other end is sources/python."""
