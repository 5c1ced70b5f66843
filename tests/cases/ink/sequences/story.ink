- (again) {one|two|three} {&tick|tock} {!once}
{stopping:
- First.
- Later.
}
+ [Again {a|b|c|d}] -> again
+ {again > 3} [Hidden {w|x|y|z}] -> END
