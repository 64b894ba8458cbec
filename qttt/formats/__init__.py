"""Files: one module for each format, one forgiving reader, and safe writing."""
