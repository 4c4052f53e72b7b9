"""The one form below the readers, and the reductions that keep all its solutions."""
