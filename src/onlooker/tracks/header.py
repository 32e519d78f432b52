"""The former home of `column_key`, until its last importer has moved to `tracks.table`."""

from onlooker.tracks.table import column_key

__all__ = ["column_key"]
