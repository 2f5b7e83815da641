"""One module for each nox session, each with a click command named `command`."""
