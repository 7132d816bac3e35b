"""Reading chats, and deciding what a reader gets when an answer fails. Nothing here knows of HTTP or a framework."""
