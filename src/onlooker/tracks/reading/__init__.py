"""The stages behind `read_tracks`, in the order in which they run.

sources, sleap              the tables behind a path, folder, glob, DataFrame or array
schema, columns, points     which column holds what
samples                     a table's rows as tracks end to end, by way of:
  names, clock, order, gaps   which rows make a track, when, in what order, and which are lost
trials                      facts from a list of trials
homes                       scale, offset, flipped y, and each track's layout
"""
