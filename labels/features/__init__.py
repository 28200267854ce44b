"""The fields of a label: their declarations, and the arrays that they are computed from."""
