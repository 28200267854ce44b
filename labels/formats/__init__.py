"""Label file formats: one module for each, and the registry that selects among them."""
