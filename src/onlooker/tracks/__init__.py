"""Paths: the `Track` type, and how tracks are read, checked, selected and written.

A file becomes columns in `table/`, and the columns become tracks in `reading/`.
"""
