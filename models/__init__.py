"""PyMC models and the NUTS drivers. Nothing here knows a closed form or sees a claim."""

from weightspace.models import stack as stack  # first, so that it quiets the other imports
