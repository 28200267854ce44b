"""The jobs behind the commands. They connect the other packages and hold no algorithm."""
