"""Runs Python 2.7 on Python 3. It needs only the standard library, so that it can be exported."""
