"""Prepare the site's source for a build, with MkDocs or with Zensical."""
