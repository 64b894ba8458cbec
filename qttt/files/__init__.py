"""Files: telling their kinds apart, reading and writing our own tables, and losing nothing."""
