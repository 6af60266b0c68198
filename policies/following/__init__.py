"""Running our own copy of someone's bot, and keeping it in step with the moves really played."""
