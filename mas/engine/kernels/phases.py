"""The phases of a round, as bits. A block runs them all in one call, or stops between them to exchange."""

RATES = 1
CHOOSE = 2
SIGNAL = 4
"""Flags whether anyone here defected, for a shaping that sees everyone."""
POOL = 8
PAY = 16
LEARN = 32
RESUME = 64
"""Under async, plays on with the actions that other blocks sent."""
CLOSE = 128
COUNT_FLAGS = 256
SCRIPT = 1024
"""In a state game, trades actions with a script that holds many steps."""
POLICY = 512
"""In a state game, writes out the probabilities of all actions; with RATES, as explored."""
LEAN = 2048
"""Works out the leanings afresh, for tables that were set from outside."""
TURN_BITS = 12

ROUND = RATES | CHOOSE | SIGNAL | POOL | PAY | LEARN | CLOSE | COUNT_FLAGS
