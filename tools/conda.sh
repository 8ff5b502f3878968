# Sourced by the scripts that need tools from conda-forge.

# conda_environment FILE [PACKAGE...]: prints the folder of an environment with FILE's packages and
# the others named, creating it on first use. Checkouts with the same packages share it.
conda_environment() {
    local file=$1 installer prefix
    shift
    local -a packages
    mapfile -t packages < <(sed -n '/^dependencies:/,$s/^ *- //p' "$file")
    packages+=("$@")
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/cudavision/$(sha256sum <<<"${packages[*]}" | cut -c1-12)
    mkdir -p "${prefix%/*}"
    (
        flock 9
        [ ! -e "$prefix/.complete" ] || exit 0
        installer=$(command -v micromamba || command -v mamba || command -v conda) || exit 1
        echo "Installing tools from conda-forge into $prefix" >&2
        rm -rf "$prefix"
        "$installer" create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge "${packages[@]}" >&2 </dev/null && touch "$prefix/.complete"
    ) 9>"$prefix.lock" && echo "$prefix"
}
