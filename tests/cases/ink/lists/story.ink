LIST kit = rope, (lamp), key = 5, (map)
LIST mood = (calm), cross
VAR bag = ()
{kit}; {LIST_ALL(kit)}; {LIST_INVERT(kit)}; {LIST_VALUE(map)}; {kit(5)}.
~ bag = kit + mood
{bag}; {LIST_COUNT(bag)}; {LIST_MIN(bag)}; {LIST_MAX(bag)}; {bag ^ (lamp, rope)}.
{bag ? (lamp, calm)} {bag has key} {bag !? ()} {rope < lamp} {kit >= lamp}
~ mood++
{mood}
~ mood++
Past its end it is "{mood}", but still of {LIST_ALL(mood)}.
{LIST_RANGE(LIST_ALL(kit), lamp, 5)}
LIST Tools = (saw)
Equal numbers go by their lists' names, in any letter case: {Tools + rope}.
