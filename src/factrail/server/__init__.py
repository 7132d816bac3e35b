"""The HTTP API, the routes that other tools expect, and the web pages."""
