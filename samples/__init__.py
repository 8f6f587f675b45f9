"""Sample buildings, all of this project's own making."""
