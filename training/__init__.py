"""The recipe and the written data of the shipped adapter."""
