"""Questions about strength, each with its answer and its error bars."""
