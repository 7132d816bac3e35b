"""The rules. Each offers edits to one statement, and leaves it to `rejection` to weed out those that are still true."""
