#!/usr/bin/env bash
# Runs the tests of the test runners under other versions of Node, Java, Gradle and the runners.
# It needs micromamba, and what .ci/run installs. Its argument is a folder to keep them in.
set -euo pipefail
tools=$(realpath -m "${1:?name a folder for the toolchains}")
cd "$(dirname "$0")/.."
export REPAIRKIT_NO_SKIP=1

conda() {
  local folder="$tools/$1"
  shift
  [ -d "$folder" ] || micromamba create --quiet --yes --prefix "$folder" --channel conda-forge "$@"
}
runners() {
  local folder="$tools/$1"
  shift
  mkdir -p "$folder"
  [ -e "$folder/package.json" ] || cp tests/projects/package.json "$folder"
  npm install --prefix "$folder" --no-audit --no-fund --loglevel=error --legacy-peer-deps "$@"
  export REPAIRKIT_NODE_MODULES="$folder/node_modules"
}
search_tests() { cargo test --release --locked --test search -- "$@"; }

conda node nodejs
conda java-8 openjdk=8
# Debian's Ant does not start on the newest Java.
conda gradle gradle ant openjdk

runners older vitest@3 ava@3 jasmine@3 qunit@2 tape@4
search_tests runners::vitest runners::ava runners::jasmine runners::qunit
(
  PATH="$tools/node/bin:$PATH"
  runners newest vitest@latest ava@latest vite
  search_tests runners:: --skip junit --skip testng --skip maven --skip gradle --skip runners::ant
)
# Debian builds JUnit 5 and Maven for a newer Java than 8.
JAVA_HOME="$tools/java-8" PATH="$tools/java-8/bin:$PATH" search_tests runners::junit_4 runners::testng
JAVA_HOME="$tools/gradle/lib/jvm" PATH="$tools/gradle/bin:$PATH" search_tests runners::junit runners::testng runners::maven runners::gradle runners::ant
