LIST dice = (low), (high)
- (top) {~a|b|c}
{top < 3: -> top}
{RANDOM(1, 6)} {LIST_RANDOM(dice)}{LIST_RANDOM(())}
