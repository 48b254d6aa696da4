#!/usr/bin/env bash
# Usage: download.sh FILE ADDRESS [SHA256]
# FILE appears whole and checked, or not at all. The checksum is of the uncompressed content, and a FILE named .gz is
# compressed if its source is not.
set -euo pipefail
file=$1 address=$2 expected=${3:-}

fail() {
  echo "fetch: $file: $1 ($address)" >&2
  exit 1
}

mkdir -p "$(dirname "$file")"
part=$file.$$.part
trap 'rm -f "$part" "$part.gz"' EXIT

echo "$file"
curl --fail --location --silent --show-error --retry 3 --connect-timeout 30 --speed-limit 100 --speed-time 60 \
  --output "$part" "$address" || fail "the download failed"

[[ -s $part ]] || fail "the server sent an empty file"
case $(head -c 40 "$part" | LC_ALL=C tr -cd '[:print:]' | tr '[:upper:]' '[:lower:]') in
  '<!doctype html'* | '<html'*) fail "the server sent a web page" ;;
  'version https://git-lfs'*) fail "the server sent a Git LFS pointer" ;;
esac

compressed=$(od -An -tx1 -N2 "$part" | tr -d ' ')
if [[ $compressed == 1f8b ]]; then gzip -t <"$part" || fail "the compressed file is damaged"; fi
if [[ -n $expected ]]; then
  found=$(gzip -dcf <"$part" | sha256sum | cut -d ' ' -f 1)
  [[ $found == "$expected" ]] || fail "expected the SHA-256 $expected, found $found"
fi

if [[ $file == *.gz && $compressed != 1f8b ]]; then gzip -n "$part" && mv "$part.gz" "$part"; fi
mv "$part" "$file"
