"""What to do about an export that fails, for the build and the check to say alike."""

import re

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
    if "ModuleNotFound" in cause:
        return "do without that module, or if it is your own, put it beside the bot"
    return ONLY_CODE_TRAVELS if IS_MISSING.search(cause) else "fix that error, and build it again"
