"""Writing a policy as one Python file."""

import os
import textwrap
from pathlib import Path

from agent.bundle import banner, import_lines, joined, module_paths, with_needs
from agent.capture import Capture
from policies.policy import PolicyLike, as_policy
from policies.userland.files import replace_file

_HEADER = '''\
"""A Rock-Paper-Scissors agent for Kaggle, exported by rps-ensemble.

The last section builds the policy. Kaggle calls the last callable that a file
defines, so add nothing after `agent`.
"""'''


def export(policy: PolicyLike, path: str | os.PathLike[str] = "submission.py") -> Path:
    """Write the policy as a Kaggle submission. A failure leaves an existing file whole.

    Raises `ExportError`, naming the culprit, if some of it cannot be exported.

    Args:
        policy: A policy, or a plain function `f(mine, theirs)` of the moves so far.
        path: The file to write.

    >>> from policies import NGram
    >>> export(NGram(order=2), "submission.py").name
    'submission.py'
    """
    replace_file(path, export_source(policy).encode())
    return Path(path)


def export_source(policy: PolicyLike) -> str:
    """The text of the policy's Kaggle submission.

    Args:
        policy: A policy, or a plain function `f(mine, theirs)` of the moves so far.
    """
    capture = Capture(as_policy(policy))
    blocks = capture.blocks()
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
