"""The rules, the policy contract, the transforms and the base policies."""
