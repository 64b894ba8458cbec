"""The rules of k-in-a-row, state strings and the graph of positions."""
