"""Scripts that rebuild the shipped models and measure the product. Run them with python -m."""
