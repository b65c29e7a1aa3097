"""Files that take a network, or a record of its analysis, out of Prestruct."""
