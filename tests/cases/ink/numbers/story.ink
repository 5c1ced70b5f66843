CONST HALF = 0.5
{7 / 2} {7 % 3} {2 * 7 / 2} {HALF * 3} {INT(2.9)} {FLOOR(-HALF)} {POW(2, 10)} {MIN(3, 1)}
{true + 1} {"5" == 5} {"a" + 1} {"plum" ? "lu"} {"": full|empty} {true || false}
