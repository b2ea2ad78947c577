"""What the user has done to a table before it is read, in place of editing the file."""
