"""What `engine` does: five in a row for a Gomocup manager."""
