"""The policies for bots in Python 2. Stored files name these modules, so they cannot move."""
