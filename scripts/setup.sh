# shellcheck shell=bash
# Installing and building, for ./run and scripts/test. The caller sets $root to the checkout.
: "${root:?}"

as_root() {
    if [ "$EUID" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages GROUP...: whatever scripts/packages/GROUP.txt lists and this machine lacks.
# Where there is no dpkg, Meson says which library is missing.
install_packages() {
    command -v dpkg-query >/dev/null || return 0
    local group wanted=() missing
    for group; do
        mapfile -t -O "${#wanted[@]}" wanted <"$root/scripts/packages/$group.txt"
    done
    mapfile -t missing < <(comm -23 <(printf '%s\n' "${wanted[@]}" | sort -u) <(
        dpkg-query -W -f '${db:Status-Status} ${Package}\n' "${wanted[@]}" 2>/dev/null |
            sed -n 's/^installed //p' | sort -u))
    [ "${#missing[@]}" -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2 </dev/null || true # another source may be down; the next step tells
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2 </dev/null
}

# build NAME [MESON OPTION]...: brings build/NAME up to date, silently if it is.
build() (
    local folder=$root/build/$1 log
    shift
    mkdir -p "$folder"
    exec 9<"$folder" >&2 </dev/null
    flock 9
    if [ ! -f "$folder/build.ninja" ]; then
        echo "Building in $folder"
        log=$(meson setup "$@" "$folder" "$root") || { echo "$log" && exit 1; }
    elif [ $# -gt 0 ] && [ "$*" != "$(cat "$folder/options" 2>/dev/null)" ]; then
        log=$(meson setup --reconfigure "$@" "$folder" "$root") || { echo "$log" && exit 1; }
    fi
    [ $# -eq 0 ] || echo "$*" >"$folder/options"
    if [[ $(ninja -C "$folder" -n) != *"no work to do"* ]]; then
        if [ -t 2 ]; then ninja -C "$folder"; else ninja -C "$folder" --quiet; fi
    fi
)
