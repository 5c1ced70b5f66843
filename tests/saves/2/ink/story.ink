LIST goods = pear, (plum), fig
VAR next = -> square
VAR nothing = (fig)
-> square
== square
~ temp day = square
The square, on day {day}. <>
{~Rain.|Sun.|Fog.} # weather: {day}
<- stall(pear)
<- stall(fig)
{ day > 1:
    * [Doze] -> square
}
* Count {count(2)} -> haggle(day) ->
    You counted on day {day}.
+ [Wait] {&Tick|Tock}.
- -> next
== stall(ware)
A stall sells {ware}.
+ [Buy a {ware}] -> haggle(LIST_VALUE(ware)) ->
    ~ goods += ware
    ~ nothing = goods - goods
    You have {goods}, of {LIST_ALL(nothing)}.
    -> square
== haggle(price)
It costs {price}.
+ [Pay] Paid {price}.
+ [Argue] -> haggle(price + 1) ->
    Back at {price}.
- {1 + count(1)} ->->
== function count(n)
{ n > 0:
    Number {n}.
    Next.
    ~ return n + count(n - 1)
}
~ return 0
