INCLUDE purse.ink
You have {coins} coins.
-> END
