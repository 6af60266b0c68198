"""Refusing to export a key, a token or a password. A message names it, and never shows it."""

import re
from pathlib import PurePosixPath

from agent.errors import ExportError

SECRET_FILE = re.compile(
    r"kaggle\.json|access_token|\.env(\..*)?|\.netrc|\.pypirc|id_(rsa|ecdsa|ed25519)"
    r"|\.?(git-)?credentials?(\..*)?|.*\.(pem|p12)",
    re.I,
)
SECRET_NAME = r"""token|secret|passw(?:or)?d|passphrase|credentials?
    | (?:access|api|auth|aws|kaggle|openai|private|secret|wandb)[_-]?key
    | key(?=\W+[0-9a-f]{32}) | key(?=['"]:[^{}]{1,200}username) """
NAMED_SECRET = rf"""(?:{SECRET_NAME}) (?=[\\'"\]]* (?::\ ?str)? \ *[:=]\ * %s (?P<value>%s))"""
IN_CODE = re.compile(
    NAMED_SECRET % (r"""b?\\?['"]""", r"""[^\s'"\\]{6,}(?=\\?['"])"""), re.I | re.X
)
IN_DATA = re.compile(NAMED_SECRET % (r"""['"]?""", r"""[^\s'",]{6,}"""), re.I | re.X)
SECRET_SHAPE = re.compile(
    r"""-----BEGIN[ A-Z]*PRIVATE\ KEY | ://[\w.-]+:[^\s/@'"{%]+@
    | ['"]username['"]:[^{}]{1,200}['"]key['"]:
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
    named = (IN_CODE if file.endswith(".py") else IN_DATA).finditer(text)
    found = next((each for each in named if not ONLY_MOVES.fullmatch(each["value"])), None)
    if found:
        name = re.split(r"\W", text[max(found.start() - 60, 0) : found.start()])[-1] + found[0]
    elif found := SECRET_SHAPE.search(text):
        bound = re.findall(
            r"^\W*(\w+) *[:=]", text[max(found.start() - 500, 0) : found.start()], re.M
        )
        name = bound[-1] if bound else "a value"
    else:
        return
    raise ExportError(
        f"{name} in {place} looks like a credential, and would travel; "
        "take it out, or rename it if it is none"
    )
