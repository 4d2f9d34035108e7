#!/usr/bin/env bash
# Checks the last commit as its users get it: as packages, installed from git, installed from those
# packages, and as a dependency of projects that want only the light crates. `examples`
# builds the last release's examples against it.
#
#     bash tests/release.sh [git] [packages] [light] [examples]
#
# All but `light` reuse the build of Burn in CARGO_TARGET_DIR, if there is one.
set -euo pipefail

release=${REPAIRKIT_RELEASE:-37c760e}
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/repairkit/target}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fail() {
    echo "error: $1" >&2
    exit 1
}

# Unpacks every package into $work/packages, where Cargo then finds them instead of in a registry.
package() {
    git clone --quiet "$repository" "$work/clone"
    # Verifying would build Burn again, unoptimised. Installing the packages builds them all.
    cargo package --quiet --manifest-path "$work/clone/Cargo.toml" --target-dir "$work/packed" \
        --workspace --exclude repairkit-workspace --exclude repairkit-python --locked --no-verify
    mkdir -p "$work/packages/.cargo"
    local config="$work/packages/.cargo/config.toml" crate name size archives
    # A package loses the workspace's profiles, without which it could not share the build.
    sed -n '/^\[profile/,/^$/p' "$work/clone/Cargo.toml" >"$config"
    echo '[patch.crates-io]' >>"$config"
    for crate in "$work"/clone/crates/*; do
        name=$(basename "$crate")
        [ "$name" != repairkit-python ] || continue
        archives=("$work/packed/package/$name"-[0-9]*.crate)
        size=$(wc -c <"${archives[0]}")
        echo "$name: $size bytes"
        ((size < 10000000)) || fail "$name is over 10 MB"
        mkdir "$work/packages/$name"
        tar -xzmf "${archives[0]}" --strip-components 1 -C "$work/packages/$name"
        [ "$name" = repairkit ] || echo "$name.path = \"$name\"" >>"$config"
    done
}

# Runs fix, check and a study with the binary under an install root, in an empty folder.
try_binary() (
    PATH="$1/bin:$PATH"
    cd "$(mktemp -d -p "$work")"
    cp "$work/clone/examples/thumbnail.js" "$work/clone/examples/java/history/History.java" .
    repairkit fix History.java --line 13 >java.diff
    [ "$(grep -c '^+++ ' java.diff)" = 50 ] || fail "fix did not offer 50 Java patches"
    local status=0
    repairkit check thumbnail.js || status=$?
    [ "$status" = 1 ] || fail "check ended with $status on a buggy file"
    repairkit fix thumbnail.js --apply
    repairkit check thumbnail.js || fail "check still reports the fixed file"
    for project in clock editor maps; do
        mkdir -p "corpus/$project"
        seq -f "poll($project%g, 100);" 100 >"corpus/$project/index.js"
    done
    repairkit study run quickstart --corpus corpus --steps 20 --device cpu --out run
    repairkit study report --out run >/dev/null
    [ -s run/report/report.html ] || fail "the study has no report"
)

# Cargo takes a git checkout's crates for those of any other checkout that it built in this folder.
forget_our_crates() {
    local crates=("$work"/clone/crates/*)
    cargo clean --quiet --release --manifest-path "$work/clone/Cargo.toml" "${crates[@]/#*\//--package=}"
}

check_git() {
    forget_our_crates
    trap forget_our_crates EXIT
    (cd "$work" && cargo install --locked --git "file://$repository" --root "$work/from-git" repairkit)
    try_binary "$work/from-git"
}

check_packages() {
    cd "$work/packages/repairkit"
    # This points the package's lock file at the unpacked crates, and keeps every other version.
    cargo update --quiet --workspace
    cargo install --locked --path . --root "$work/from-packages"
    try_binary "$work/from-packages"
}

# Builds and runs a new project from cold: NAME SECONDS DEPENDENCY..., with its main.rs as input.
build_cold() (
    local name=$1 limit=$2
    shift 2
    cargo new --quiet --vcs none "$work/packages/$name"
    cd "$work/packages/$name"
    printf '%s = "*"\n' "$@" >>Cargo.toml
    cat >src/main.rs
    cargo fetch --quiet 2>/dev/null
    SECONDS=0
    cargo run --quiet --target-dir "$work/cold-$name" 2>"$work/$name.log" || fail "$(cat "$work/$name.log")"
    echo "$* built from cold in $SECONDS s"
    ((SECONDS < limit)) || fail "that is not under $limit s"
)

check_light() {
    build_cold light 60 repairkit-codec repairkit-metrics <<'RUST'
fn main() {
    assert!(repairkit_codec::Registry::builtin().pair("WT1", "TF1").is_ok());
    assert_eq!(repairkit_metrics::first_match("b", ["a", "b"]), Some(2));
}
RUST
    build_cold scorer 120 repairkit-score repairkit-benchmark repairkit-patch repairkit-js <<'RUST'
fn main() {
    assert!(repairkit_score::FrontEnds::new().with(repairkit_js::JavaScript).named("javascript").is_ok());
}
RUST
}

# Copies COMMIT into $work/NAME. Its crates get the version VERSION+NAME, so that Cargo shares their
# dependencies with every other checkout, and never takes them for that checkout's crates.
copy_commit() {
    mkdir "$work/$2"
    git -C "$repository" archive "$1" | tar -xm -C "$work/$2"
    sed -i.old "s/^version = \"\(.*\)\"/version = \"\1+$2\"/" "$work/$2/Cargo.toml"
}

check_examples() {
    copy_commit HEAD examples
    cd "$work/examples"
    local file name selection=()
    for file in $(git -C "$repository" ls-tree --name-only "$release" examples/ | grep '\.rs$'); do
        name=released_$(basename "$file" .rs)
        git -C "$repository" show "$release:$file" >"examples/$name.rs"
        selection+=(--example "$name")
    done
    ((${#selection[@]})) || fail "$release has no examples"
    cargo build --release "${selection[@]}"
}

(($#)) || set -- git packages light examples
package
for check in "$@"; do
    ("check_$check")
done
echo "passed: $*"
