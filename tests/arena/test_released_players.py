"""A player that moves as it did in version 1.0 keeps its fingerprint, and its stored matches.

After editing a module that is in `released.json`, run this file as a script. It keeps there the
modules whose players all move as they did.
"""

import hashlib
import json
from pathlib import Path

from arena import load_player, play_match
from userland.origins import RELEASED, our_code

DATA = Path(__file__).parents[1] / "data"
THEN = json.loads((DATA / "released_players.json").read_text())


def player(name):
    return load_player(DATA / "bots" / name if name.endswith(".py") else name)


def moves_as_it_did(name):
    match = play_match(player(name), "pi", rounds=120, seed=1)
    return hashlib.sha256(b"".join(match.moves)).hexdigest()[:16] == THEN["players"][name][1]


def kept():
    return [name for name, then in THEN["players"].items() if player(name).fingerprint == then[0]]


def test_the_usual_opponents_keep_their_fingerprints_and_their_moves():
    names = kept()
    usual = {"rock", "statistical", "roshambo:randbot", "contest_python2.py", "contest_python3.py"}
    assert usual <= set(names), "run this file as a script"
    assert [name for name in names[::4] if not moves_as_it_did(name)] == []


if __name__ == "__main__":
    modules = dict(THEN["modules"])
    for name in (name for name in THEN["players"] if not moves_as_it_did(name)):
        print(f"{name} moves differently")
        for module in getattr(getattr(player(name), "snapshot", None), "installed", modules):
            if module not in ("policies.policy", "policies.part"):
                modules.pop(module, None)
    table = {f"{module} {our_code(module).hex()}": then for module, then in modules.items()}
    RELEASED.write_text(json.dumps(table, indent=1) + "\n")
    print(f"{len(modules)} of {len(THEN['modules'])} modules play as they did")
