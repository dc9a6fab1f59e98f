"""Running SQL safely and comparing the rows that it returns."""
