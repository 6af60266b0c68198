"""Published bots, rewritten closely enough that their counters beat the originals."""
