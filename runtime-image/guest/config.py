"""What the daemon passes on the command line. The limits are defined in src/core/limits.ts."""

import json
import sys

_given = json.loads(sys.argv[1])

VERSION: str = _given["version"]
UID: int = _given["uid"]
GID: int = _given["gid"]
WINDOW_BYTES: int = _given["window_bytes"]
OUTPUT_END_BYTES: int = _given["output_end_bytes"]
OUTPUT_FILE_BYTES: int = _given["output_file_bytes"]
OUTPUT_FILES: int = _given["output_files"]
BACKGROUND_JOBS: int = _given["background_jobs"]
RESTORE_SECONDS: int = _given["restore_seconds"]
RESTORE_WAIT_SECONDS: int = _given["restore_wait_seconds"]
