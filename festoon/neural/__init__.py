"""Neural parametric voices: the .nnvoice format, inference and training."""
