VAR gold = 1
~ temp mine = 10
~ add(gold, 2)
~ add(mine, gold)
{gold} and {mine}; {factorial(5)}; {gold + bump() + gold}.
~ countdown(mine, 3)
Left: {mine}. [{quiet()}] [{loud()}]
~ temp said = "{loud()}!"
{said}
{false and bump() > 0:never|Both sides ran}: {gold}.
=== function add(ref to, amount)
~ to += amount
=== function bump
~ add(gold, 1)
~ return 0
=== function factorial(n)
{n <= 1:
    ~ return 1
}
~ return n * factorial(n - 1)
=== function countdown(ref total, steps)
~ temp own = total - 1
{steps > 1:
    ~ countdown(own, steps - 1)
}
~ total = own
=== function quiet

~ bump()
=== function loud

Hey

