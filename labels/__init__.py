"""Utterances to full-context labels: features, layouts, tables, dialects and file formats."""
