* [One {tagged()}two] -> next
=== next ===
* Glued {sticky()}# tag[] on
- , and on.
-> END
=== function tagged
line
# tag
=== function sticky
to <>
