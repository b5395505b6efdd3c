"""The differences from torch that are known, each with its reason."""

import re

# Patterns of "entry [group] label kind: detail".
KNOWN = {}


def reason_for(text):
    return next((reason for pattern, reason in KNOWN.items() if re.match(pattern, text)), None)
