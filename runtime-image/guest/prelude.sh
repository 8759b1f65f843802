# shellcheck shell=bash
# Read by bash, as BASH_ENV, before each command. Doing this here keeps the spawn a plain posix_spawn.

# A hard limit that every descendant inherits and none can raise: tree.py finds them by it.
ulimit -R "$BERTH_MARK"
# When memory runs out, the kernel takes a command and spares the guest.
echo 1000 > /proc/self/oom_score_adj

unset BASH_ENV BERTH_MARK
if [[ -v BERTH_BASH_ENV ]]; then
  export BASH_ENV=$BERTH_BASH_ENV
  unset BERTH_BASH_ENV
  # shellcheck source=/dev/null
  . "$BASH_ENV"
fi
