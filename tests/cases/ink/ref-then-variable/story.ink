VAR gold = 1
VAR next = -> shop
-> pay(gold)
=== pay(ref purse) ===
~ purse++
-> next("spare", 5)
=== shop(price) ===
{gold} gold, and it costs {price}.
-> END
