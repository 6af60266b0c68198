"""Writing a bot's files, and playing it."""

from pathlib import Path

from arena import play_match


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    return next(iter(files))


def margin(bot, against="rock", rounds=40):
    match = play_match(bot, against, rounds=rounds)
    assert not match.forfeits
    return match.margin
