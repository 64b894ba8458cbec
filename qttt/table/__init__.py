"""Values of moves: the table that stores them, and the players that give them."""
