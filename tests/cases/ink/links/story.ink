VAR gold = 1
Before. {false: <>}
-> shop.yack#start ->
After, with {gold}.
