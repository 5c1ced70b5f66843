- Notes on the purse.
VAR coins = 3
