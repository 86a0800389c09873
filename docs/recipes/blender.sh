#!/bin/sh
# Save as ci/blender.sh, executable, if the project has models. assetc starts it only when a render is not in the cache.
# The first start installs the Blender that assets.toml pins, on Debian or Ubuntu for x86-64.
set -eu
project=$(dirname "$0")/..
version=$(sed -n "s/^ *blender_version *= *[\"']\([0-9.]*\).*/\1/p" "$project/assets.toml")
if [ -z "$version" ]; then
    echo "set blender_version under [project] in assets.toml" >&2
    exit 1
fi

name=blender-$version-linux-x64
tools=${XDG_CACHE_HOME:-$HOME/.cache}/assetc-blender
if [ ! -d "$tools/$name" ]; then
    # Blender links these libraries even when it opens no window.
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6 libxxf86vm1 xz-utils

    # It is moved into place when whole, so that a broken download is tried again.
    mkdir -p "$tools"
    download=$(mktemp -d "$tools/download.XXXXXX")
    curl -fsSL --retry 3 -o "$download/$name.tar.xz" "https://download.blender.org/release/Blender${version%.*}/$name.tar.xz"
    tar -xJf "$download/$name.tar.xz" -C "$download"
    mv "$download/$name" "$tools"
    rm -r "$download"
fi
exec "$tools/$name/blender" "$@"
