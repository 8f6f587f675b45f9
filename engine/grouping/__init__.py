"""Stage 3, second half: who goes together, and to which exit."""

from .groups import Groups, form_groups

__all__ = ["Groups", "form_groups"]
