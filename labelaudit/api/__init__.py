"""The JSON API. It parses a request, calls the same action as the page, and presents the result."""
