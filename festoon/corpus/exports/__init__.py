"""Writing an aligned corpus for other toolkits: a module for each format."""
