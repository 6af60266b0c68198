"""How an export fails without forfeiting, for the build and the check to say alike."""

import re

FAULT = re.compile(
    r"rps-ensemble: (?:playing at random from here|benched (?!the known bot)(?P<member>.*?)): "
    r"(?P<cause>.*)"
)
LOST_BOT = re.compile(r"rps-ensemble: benched (the known bot.*)")
IS_MISSING = re.compile("FileNotFound|KeyError|NameError|not found")
ON_ONE_THREAD = re.compile(r"(main|same|in) thread|_thread\._local")
ONLY_CODE_TRAVELS = (
    "only the code and the values that it names travel, so read any file or environment "
    "variable into a global first"
)
SCIKIT_LEARN = (
    "By its build files, Kaggle's image has scikit-learn 1.2.2 under NumPy 2, where it does not "
    "import. A known bot that needs it is then lost, and other code plays at random or forfeits."
)


def remedy_for(cause: str) -> str:
    """What to do about an error in an export."""
    if ON_ONE_THREAD.search(cause):
        return "do without that: Kaggle's server runs each move on a new thread"
    return ONLY_CODE_TRAVELS if IS_MISSING.search(cause) else "fix that error, and build it again"
