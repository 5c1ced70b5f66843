// Random programs found inkjs to differ on each of these. docs/ink.md lists them.
LIST kit = rope, (lamp)
VAR bag = ()
VAR gold = 2
VAR fuel = 1
VAR note = ""
~ kit = bag
The bag lacks: {LIST_INVERT(bag)}.
{counted()}
{gold: # early |} {gold}
-> again(gold, 5)

== again(ref first, second)
{fuel > 0:
    ~ fuel--
    -> again(second, 7)
}
Passed {first} and {second}.
Before {noted()}
* Pay {priced(priced(1))} coins
- -> END

== function counted
Counted
{false: # never}
~ return gold

== function priced(amount)
# price
~ return amount + 1

== function noted
~ note = "{spoken()}"
~ spoken()

== function spoken
after.
