"""The SQLite store of a knowledge base, from which every index can be rebuilt."""
