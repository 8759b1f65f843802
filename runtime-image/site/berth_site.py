"""Imported at each start of the system's Python, but not of an ordinary virtual environment's."""

import os
import site
import sys

_DEBIAN = "/usr/lib/python3/dist-packages"
_IMAGE = "/opt/image/lib/python%d.%d/dist-packages" % sys.version_info[:2]


def _add_image_packages() -> None:
    """After the user's own, and before Debian's."""
    if _DEBIAN in sys.path and _IMAGE not in sys.path and os.path.isdir(_IMAGE):
        sys.path.insert(sys.path.index(_DEBIAN), _IMAGE)
        site.addsitedir(_IMAGE)


def _keep_pip_off_the_image() -> None:
    """An upgrade must shadow the image's copy of a package. pip would try to uninstall that, and fail."""
    try:
        distribution = __import__("pip._internal.metadata", fromlist=["*"]).BaseDistribution
    except Exception:
        return  # pip itself will say what is wrong with it.
    distribution.local = property(
        lambda found: not (found.installed_location or _DEBIAN).startswith((_DEBIAN, _IMAGE))
    )


def _runs_pip() -> bool:
    words = sys.orig_argv[1:len(sys.orig_argv) - len(sys.argv) + 1]
    return any(os.path.basename(word).rstrip("0123456789.") in ("pip", "-mpip") for word in words)


_add_image_packages()
if sys.prefix == sys.base_prefix and _runs_pip():
    _keep_pip_off_the_image()
