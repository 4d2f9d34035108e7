"""Merges a workspace's rustdoc JSON, so that each crate's holds the items that it re-exports.

    python inline_reexports.py FOLDER OUT

cargo-semver-checks reads one crate at a time, so it takes an item that moved to another crate for
removed, even if it is re-exported. In the merged files such an item is the crate's own, and every
lint applies to it. What a crate does not re-export stays out of reach of its root, and is ignored.
"""

import json
import sys
from pathlib import Path
from typing import Any

Json = dict[str, Any]
# Every other integer in an item is an id.
NOT_IDS = {"attrs", "crate_id", "span"}


class Workspace:
    """The items of several crates under one numbering, in which all of them are crate 0."""

    def __init__(self, crates: dict[str, Json]) -> None:
        self.crates = crates
        self.ids: dict[tuple[object, ...], int] = {}
        self.crate_ids: dict[str, int] = {}
        self.definitions = {
            (entry["kind"], *entry["path"]): (name, int(old))
            for name, crate in crates.items()
            for old, entry in crate["paths"].items()
            if entry["crate_id"] == 0
        }
        self.merged: Json = {"index": {}, "paths": {}, "external_crates": {}}
        for name in crates:
            self.add(name)

    def seen_from(self, name: str) -> Json:
        root = self.new_id(name, self.crates[name]["root"])
        return {**self.crates[name], **self.merged, "root": root}

    def add(self, name: str) -> None:
        for table in ["index", "paths"]:
            for old, entry in self.crates[name][table].items():
                new = str(self.new_id(name, int(old)))
                # A crate's own entry for an item wins over another crate's copy.
                if entry["crate_id"] == 0 or new not in self.merged[table]:
                    crate_id = self.new_crate_id(name, entry["crate_id"])
                    self.merged[table][new] = {**self.renumber(name, entry), "crate_id": crate_id}

    def new_id(self, name: str, old: int) -> int:
        """An item of another crate is known only by its kind and the path where it is defined."""
        key: tuple[object, ...] = (name, old)
        entry = self.crates[name]["paths"].get(str(old))
        if entry and entry["crate_id"] != 0:
            path = (entry["kind"], *entry["path"])
            key = self.definitions.get(path, path)
        return self.ids.setdefault(key, len(self.ids))

    def new_crate_id(self, name: str, old: int) -> int:
        if old == 0:
            return 0
        crate = self.crates[name]["external_crates"][str(old)]
        new = self.crate_ids.setdefault(crate["name"], len(self.crate_ids) + 1)
        self.merged["external_crates"][str(new)] = crate
        return new

    def renumber(self, name: str, value: Any) -> Any:  # noqa: ANN401
        if isinstance(value, dict):
            return {
                key: part if key in NOT_IDS else self.renumber(name, part)
                for key, part in value.items()
            }
        if isinstance(value, list):
            return [self.renumber(name, part) for part in value]
        return self.new_id(name, value) if type(value) is int else value


def main() -> None:
    folder, out = map(Path, sys.argv[1:])
    crates = {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}
    workspace = Workspace(crates)
    out.mkdir(parents=True, exist_ok=True)
    for name in crates:
        (out / f"{name}.json").write_text(json.dumps(workspace.seen_from(name)))


if __name__ == "__main__":
    main()
