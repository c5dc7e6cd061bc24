milestone: Split a bill without losing a cent
requirements:
  - "The shares of `split(cents, weights)` add up to `cents`. Each is rounded down, and the cents that are left go one each to the largest remainders, the earlier share first in a tie"
  - "A refund, which is a negative amount, is split as its positive would be, with each share negated and no share of `-0`"
  - "`formatCents` prints a negative amount with the sign first, as in `-$0.05`"
gates: node --test
hidden_test: node --test hidden.test.mjs
