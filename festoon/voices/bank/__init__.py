"""The voice bank: recipes over trained voices, their measurements and estimated attributes."""
