"""Rules that expand written English tokens into spoken words."""
