LIST step = first, second
{LIST_ALL(LIST_RANGE(first, 2, 3))}; {LIST_ALL(LIST_RANGE(step, 1, 2))}.
