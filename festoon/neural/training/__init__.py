"""Training a neural voice. This is the only package that imports PyTorch."""
