"""A proxy for OpenAI's APIs. It only translates between their shapes and the guard."""
