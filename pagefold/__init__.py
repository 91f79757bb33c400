"""pagefold turns a stream of raw web pages into clean, de-duplicated records."""
