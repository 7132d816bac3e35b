"""The indexes of a knowledge base: BM25, embeddings and triples. Each synchronises itself with the store."""
