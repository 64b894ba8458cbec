"""Our own files: the CSV exporter, its dialects, the info file, and safe writing."""
