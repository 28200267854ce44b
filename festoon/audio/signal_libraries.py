"""pysptk and pyworld, without the warning that both give about `pkg_resources`."""

import warnings

with warnings.catch_warnings():
    warnings.filterwarnings("ignore", message=".*pkg_resources")
    import pysptk
    import pyworld

__all__ = ["pysptk", "pyworld"]
