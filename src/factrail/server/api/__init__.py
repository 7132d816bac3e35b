"""The routes for programs: checking, knowledge, the AlignScore protocol, and health."""
