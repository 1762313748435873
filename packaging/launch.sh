# shellcheck shell=sh
# Hand over to launch.py, in the first Python that is new enough.
for python in ${PYTHON:+"$PYTHON"} python3 python python3.14 python3.13 python3.12 python3.11; do
    if "$python" -ISc 'import sys; sys.exit(sys.version_info < (3, 11))' </dev/null >/dev/null 2>&1; then
        exec "$python" "$(dirname "$0")/launch.py" "$@"
    fi
done
echo "Graph Inspector needs Python 3.11 or later. Install it, or set PYTHON to its path." >&2
exit 2
