"""Cutting a long recording into the sentences of its running transcript."""
