"""Reports: pure functions of the files on disk, so they work on anyone's old runs too."""
