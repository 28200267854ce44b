"""Detection of contrastive word pairs, which become emphatic spans."""
