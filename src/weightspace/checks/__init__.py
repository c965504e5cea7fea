"""The public checks. Each brings a claim and a source of draws before the verdict."""
