#!/bin/sh
# Makes sure of what building and running rast needs, and with `test`, of busted too. Where there
# is apt-get it installs what is missing; elsewhere it names it and fails.
set -eu
goal=${1:-build}
: "${CC:=cc}" "${LUA:=lua5.4}"

has_header() { echo "#include <$1>" | $CC ${CPPFLAGS:-} -E -x c -; }
has_module() { $LUA -e "require '$1'"; }

# need DEBIAN_PACKAGE DESCRIPTION PROBE...
need() {
  package=$1 description=$2
  shift 2
  "$@" >/dev/null 2>&1 && return
  packages="$packages $package"
  descriptions="$descriptions  $description
"
}

survey() {
  packages='' descriptions=''
  need gcc "a C compiler" $CC --version
  need libc6-dev "the C library's headers" has_header stdio.h
  need lua5.4 "Lua 5.4 (LUA= names the interpreter)" $LUA -e 'assert(_VERSION == "Lua 5.4")'
  if [ -z "${LUA_CFLAGS:-}" ]; then
    need pkg-config "pkg-config" pkg-config --version
    need liblua5.4-dev "Lua 5.4's headers (LUA_CFLAGS= says where they are)" pkg-config lua5.4
  fi
  need libstb-dev "the stb headers" has_header stb/stb_image.h
  need libdeflate-dev "libdeflate" has_header libdeflate.h
  need libkissfft-dev "KISS FFT" has_header kissfft/kiss_fft.h
  need lua-cjson "the rock lua-cjson" has_module cjson
  need lua-argparse "the rock argparse" has_module argparse
  if [ "$goal" = test ]; then need lua-busted "the rock busted" has_module busted.core; fi
}

survey
if [ -n "$packages" ] && command -v apt-get >/dev/null; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  echo "Installing what rast needs: ${sudo:+sudo }apt-get install$packages"
  $sudo apt-get update -qq || true
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
    $packages || true
  survey
fi
if [ -n "$packages" ]; then
  printf 'rast needs, and cannot find:\n%s' "$descriptions" >&2
  exit 1
fi
