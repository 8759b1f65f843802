"""Where the state of lasting installs lies. It imports nothing, since the guest reads it at start."""

# In the user's own mount, and hidden, so that `rm -r /usr/local/*` spares it.
KEPT = "/usr/local/.berth"
RECORD = f"{KEPT}/system.json"
DEBS = f"{KEPT}/debs"
ANSWERS = f"{KEPT}/debconf.dat"

# On the container's own disk, so a new container starts without them.
SEEN = "/var/lib/berth/seen.json"
RESTORED = "/var/lib/berth/restored"
RECORD_LOCK = "/var/lib/berth/record.lock"
RESTORE_LOCK = "/var/lib/berth/restore.lock"
LOG = "/var/log/berth-restore.log"

LIBRARIES = "/usr/local/lib"
CERTIFICATES = "/usr/local/share/ca-certificates"
