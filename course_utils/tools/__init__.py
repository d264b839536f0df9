"""The command line, and the tools for authoring, publishing and assignments."""
