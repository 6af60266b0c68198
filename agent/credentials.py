"""Refusing to export a key, a token or a password. A message names it, and never shows it."""

import os
import re
from itertools import chain
from pathlib import PurePosixPath

from agent.errors import ExportError

SECRET_FILE = re.compile(
    r"kaggle\.json|access_token|\.env(\..*)?|\.netrc|\.pypirc|id_(rsa|ecdsa|ed25519)"
    r"|\.?(git-)?credentials?(\..*)?|.*\.(pem|p12)",
    re.I,
)
SECRET_NAME = r"""token|secret|passw(?:or)?d|passphrase|credentials?
    | (?:access|api|auth|aws|kaggle|openai|private|secret|wandb)[_-]?key"""
GIVEN = rf"""(?:{SECRET_NAME}) (?=[\\'"\]]* (?::\ ?str)? \ *[:=]\ * %s (?P<value>%s))"""
QUOTED = r"""[(\s]* [bfru]{0,2} (?:\\?['"]){1,3}""", r"""[^\s'"\\]{6,}(?=\\?['"])"""
IN_CODE = re.compile(GIVEN % QUOTED, re.I | re.X)
IN_DATA = re.compile(GIVEN % (r"""['"]?""", r"""[^\s'",]{6,}"""), re.I | re.X)
PHRASE = re.compile(
    r"""pass(?:word|phrase)(?=['"\]]* *[:=] *['"](?P<value>[^'"\n]{6,})['"])""", re.I
)
# A long run of letters and digits needs only to stand near such a word.
NEAR_KEY = re.compile(
    rf"""(?:{SECRET_NAME} | creds | auth(?:orization)?\b | bearer | key(?=\W+[0-9a-f]{{32}}\b)) \w*
    (?=[^\n]{{0,40}}? (?<![^\W_]) (?!0x)
        (?P<value>(?=[a-z]*\d)(?=\d*[a-z]) [a-z\d]{{16,200}}) \b)""",
    re.I | re.X,
)
SECRET_SHAPE = re.compile(
    r"""-----BEGIN[ A-Z]*PRIVATE\ KEY | ://[\w.-]+:[^\s/@'"{%]+@
    | ['"]username['"]:[^{}]{1,200}['"]key['"]: | ['"]key['"]:[^{}]{1,200}['"]username['"]:
    | (?<![\w+/-]) (?: AKIA[0-9A-Z]{16}\b | AIza[\w-]{35}(?![\w+/-]) | xox[abp]-[\w-]{20}
        | (?:KGAT|gh[pos]|github_pat|hf)_[0-9A-Za-z_]{30} | sk-[\w-]{30} )""",
    re.X,
)
ONLY_MOVES = re.compile(r"(?:rock|paper|scissors|[rps0-4\W_])+", re.I)


def refuse_credentials(content: str | bytes, place: str, file: str = ".py") -> None:
    """Raise if some code, or the file of that name, is or holds a credential."""
    if SECRET_FILE.fullmatch(PurePosixPath(file).name):
        raise ExportError(
            f"{place} holds credentials, and would travel; make the bot do without it"
        )
    text = content if isinstance(content, str) else content.decode("latin-1")
    text = text.replace("\0", "")  # As in UTF-16.
    given = IN_CODE if file.endswith(".py") else IN_DATA
    named = chain(given.finditer(text), PHRASE.finditer(text), NEAR_KEY.finditer(text))
    found = next((each for each in named if not ONLY_MOVES.fullmatch(each["value"])), None)
    if found:
        name = re.split(r"(?a)\W", text[max(found.start() - 60, 0) : found.start()])[-1] + found[0]
    elif found := SECRET_SHAPE.search(text):
        bound = re.findall(
            r"^\W*(\w+) *[:=]", text[max(found.start() - 500, 0) : found.start()], re.M
        )
        name = bound[-1] if bound else "a value"
    elif variable := next((key for key, value in _secret_variables() if value in text), None):
        name = f"the value of the variable {variable}"
    else:
        return
    raise ExportError(
        f"{name} in {place} looks like a credential, and would travel; "
        "take it out, or rename it if it is none"
    )


def _secret_variables() -> list[tuple[str, str]]:
    """A global that was read from one of these holds a credential, whatever its own name."""
    is_secret = re.compile(f"(?:{SECRET_NAME})$", re.I | re.X).search
    return [(key, value) for key, value in os.environ.items() if is_secret(key) and len(value) > 11]
