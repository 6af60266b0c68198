"""Writing a policy as one Python file."""

import logging
import os
import sys
import textwrap
from pathlib import Path

from agent.bundle import banner, import_lines, joined, module_paths, with_needs
from agent.capture import Capture
from agent.credentials import refuse_credentials
from agent.errors import ExportError
from agent.origins import LIBRARIES
from agent.proof import parts_in, prove
from policies.hosted.follower import FollowedBot, imports_of
from policies.hosted.python2.library import RENAMED_MODULES
from policies.policy import Policy, PolicyLike, as_policy
from userland.files import READ_FROM, replace_file
from userland.symptoms import SCIKIT_LEARN

_HEADER = '''\
"""A Rock-Paper-Scissors agent for Kaggle, exported by rps-ensemble.

The last section builds the policy. Kaggle calls the last callable that a file
defines, so add nothing after `agent`.
"""'''


def export(policy: PolicyLike, path: str | os.PathLike[str] = "submission.py") -> Path:
    """Write the policy as a Kaggle submission. A failure leaves an existing file whole.

    The new file first plays in a clean process, beside the policy. Raises `ExportError`, naming
    the culprit, if it fails or plays otherwise there, or if some of it cannot be exported.

    Args:
        policy: A policy, or a plain function `f(mine, theirs)` of the moves so far.
        path: The file to write.

    >>> from policies import NGram
    >>> export(NGram(order=2), "submission.py").name
    'submission.py'
    """
    policy = as_policy(policy)
    text = export_source(policy)
    if os.path.isfile(path) and any(map(Path(path).samefile, sources_of(policy))):
        raise ExportError(f"the export would overwrite its source {path}; choose another file")
    for lost in prove(text, policy).lost:
        logging.getLogger(__name__).warning("The export loses %s", lost)
    if users := libraries_of(policy).get("sklearn"):
        logging.getLogger(__name__).warning("%s Here that is: %s.", SCIKIT_LEARN, ", ".join(users))
    replace_file(path, text.encode())
    return Path(path)


def export_source(policy: PolicyLike) -> str:
    """The text of the policy's Kaggle submission, which unlike `export` it does not play.

    Args:
        policy: A policy, or a plain function `f(mine, theirs)` of the moves so far.
    """
    capture = Capture(policy := as_policy(policy))
    blocks = capture.blocks()
    for bot in bots_in(policy):
        refuse_credentials(bot.source, bot.name)
        for name, content in bot.files.items():
            refuse_credentials(content, f"the file {name} of {bot.name}", name)
    for _, source in blocks:
        refuse_credentials(source, "your code")
    # The expression gives some arguments by position alone.
    arguments = (pair for part in parts_in(policy) for pair in part.arguments().items())
    named = [f"{name}={value!r:.300}" for name, value in arguments if isinstance(value, str)]
    refuse_credentials("\n".join([capture.expression, *named]), "the policy's arguments")
    wanted = [*(module for module, _ in capture.imports), *capture.modules, "agent.runtime"]
    wanted += ["agent.namespaces"] * bool(blocks)
    modules = with_needs(name for name in wanted if name in module_paths())
    sections = [f"{_HEADER}\n\n{joined(modules)}"]
    if blocks:
        # Importing a module imports the packages around it too.
        paths = [name.split(".") for name in capture.modules]
        bundled = {".".join(path[: end + 1]) for path in paths for end in range(len(path))}
        sections.append(f"{banner('your code')}\n{_user_code(blocks, sorted(bundled))}")
    ending = f"policy = {capture.expression}\nagent = make_agent(policy)"
    return "\n\n\n".join([*sections, f"{banner('the agent')}\n{ending}\n"])


def policy_source(policy: PolicyLike) -> str:
    """The text of a short module that builds `policy` from the installed packages."""
    capture = Capture(as_policy(policy), public=True)
    blocks = capture.blocks()
    sections = [import_lines(capture.imports)]
    taken = {"policy", *(name for _, name in capture.imports)}
    if len(blocks) == 1 and not taken & capture.user_names():
        sections = ["from __future__ import annotations", *sections, f"{blocks[0][1]}\n"]
        capture = Capture(as_policy(policy), qualified=False, public=True)
    elif blocks:
        sections += ["from agent.namespaces import UserCode", _user_code(blocks, [])]
    return "\n\n".join([*filter(None, sections), f"policy = {capture.expression}\n"])


def bots_in(policy: Policy) -> list[FollowedBot]:
    """Other people's bots inside a policy."""
    return [part for part in parts_in(policy) if isinstance(part, FollowedBot)]


def libraries_of(policy: Policy) -> dict[str, list[str]]:
    """The packages beyond the standard library and NumPy that it needs, and who imports each."""
    imports = [(bot.name, bot.imports()) for bot in bots_in(policy)]
    own = imports_of("\n".join(source for _, source in Capture(policy).blocks()))
    users: dict[str, list[str]] = {}
    for user, names in [("your code", sorted(own & LIBRARIES)), *imports]:
        for name in set(names) - {*sys.stdlib_module_names, *RENAMED_MODULES, "numpy"}:
            users.setdefault(name, []).append(user)
    return dict(sorted(users.items()))


def sources_of(policy: Policy) -> list[str]:
    """The files that its code and its bots were read from."""
    of_bots = (file for bot in bots_in(policy) for file in READ_FROM[bot.source])
    return list(filter(os.path.isfile, [*Capture(policy).files(), *of_bots]))


def _user_code(blocks: list[tuple[str, str]], bundled: list[str]) -> str:
    listed = textwrap.fill(repr(bundled), 70, subsequent_indent="    ", break_long_words=False)
    runs = [f"{name} = user_code.run({name!r}, {_quoted(source)})" for name, source in blocks]
    return "\n\n".join([f"user_code = UserCode(globals(), {listed})", *runs])


def _quoted(source: str) -> str:
    """The source as a string literal that still reads like source."""
    for quotes in ("'''", '"""'):
        if quotes not in source:
            return f"r{quotes}\n{source}\n{quotes}"
    escaped = source.replace("\\", "\\\\").replace("'''", r"\'\'\'")
    return f"'''\n{escaped}\n'''"
