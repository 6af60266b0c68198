"""Known bots: loading a folder of them as policies, and measuring what their counters earn."""
