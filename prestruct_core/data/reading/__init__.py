"""Files and pasted text, turned into a table of numbers, times and labels."""
