"""Results as sections and safe text, which terminals, notebooks and pages all show."""
