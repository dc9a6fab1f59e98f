"""Reading and writing the table files that people exchange."""
