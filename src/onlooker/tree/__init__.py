"""C4.5 decision trees (Quinlan, C4.5: Programs for Machine Learning, with release 8)."""
