"""Scripts that measure the accuracy figures of the manual."""
