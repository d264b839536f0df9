"""Tools for course authors: store notebook outputs and generate the exercise notebooks."""
