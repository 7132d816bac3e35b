"""From users' files and sentences to statements, and the synchronisation of sources with their files."""
