"""Our own files: the CSV exporter, its dialects, the info file, the reader, and safe writing."""
