INCLUDE parts/purse.txt
Included text comes first.
=== chapter ===
The chapter.
-> END
