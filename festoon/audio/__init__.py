"""Reading, writing, resampling, measuring and analyzing audio."""
