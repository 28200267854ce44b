"""Readers for plain text, EPUB, HTML, Markdown, DOCX and PDF books."""
