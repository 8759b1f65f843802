# shellcheck shell=bash
# Read by bash as BASH_ENV: readies the shell, then waits for shell.py to hand it a command.

# A hard limit that every descendant inherits and none can raise: tree.py finds them by it.
ulimit -R "$BERTH_MARK"
# When memory runs out, the kernel takes a command and spares the guest.
echo 1000 > /proc/self/oom_score_adj
unset BASH_ENV BERTH_MARK

# The command is whole in descriptor 3 before the line on 4 comes, so half of one never runs.
read -r -u 4 _ || exit
# shellcheck disable=SC2034 # The shell's -c argument evaluates it.
mapfile -d '' -u 3 BERTH_COMMAND
exec 3<&- 4<&-
SECONDS=0
