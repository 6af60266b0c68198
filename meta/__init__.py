"""The layers that make one policy out of many."""
