"""Real libraries, unmodified: the same programs on real torch, and adopted on Paddle.

programs/   one file for each library, which `catalog` describes
results/    each library's last outcome, from which `table` writes docs/libraries.md
running     installs a library, and has a `worker` process run its programs on one side
comparing   judges Paddle's outputs by torch's
"""
