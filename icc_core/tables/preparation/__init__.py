"""What is done to a table before it is read: corrections and filters."""
