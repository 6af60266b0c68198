"""What it takes to run other people's bots as policies, and to keep them in step with a match."""
