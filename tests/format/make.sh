#!/bin/bash
# Makes the kept data folder of a program's format version: tests/format/make.sh build/bin/freshet
# Once a version is released its archive never changes, since it stands for the folders that users have.
set -euo pipefail

program=$(realpath "${1:?give the path of the freshet program}")
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
cd "$work"

# With so little memory, nearly all state has spilled.
"$program" serve --data data --port 0 --workers 2 --memory 16KB --disk-reserve 0 --checkpoint-interval 3600 \
  --clock 'manual=2024-01-01 11:00' >log 2>&1 &
server=$!
trap 'kill -KILL $server 2>/dev/null || true; rm -rf "$work"' EXIT
until port=$(grep -oP 'listening on 127.0.0.1:\K[0-9]+' log); do
  kill -0 $server || { cat log; exit 1; }
  sleep 0.1
done

PGOPTIONS='-c client_min_messages=warning' psql --no-psqlrc --quiet --set ON_ERROR_STOP=1 --host 127.0.0.1 --port "$port" --username freshet \
  --file "$here/schema.sql" --file "$here/rows.sql"

# A clean stop would leave no log to replay.
kill -KILL $server
wait $server 2>/dev/null || true

archive=$here/version-$(cut -d ' ' -f 2 data/FORMAT).tar.gz
tar --create --gzip --file "$archive" --sort name --owner 0 --group 0 --numeric-owner data out
echo "wrote $archive"
