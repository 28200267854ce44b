"""SSML and SABLE: from tags to words, pauses, marks and delivery."""
