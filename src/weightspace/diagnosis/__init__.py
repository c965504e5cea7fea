"""Says what is wrong with a rejected claim. It has no say in the verdict."""
