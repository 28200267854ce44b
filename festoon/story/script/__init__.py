"""Scripts: their data model, construction from a book, casting and file format."""
