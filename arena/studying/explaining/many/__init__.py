"""Many matches of one team: who beats it, how, and what it should add."""
