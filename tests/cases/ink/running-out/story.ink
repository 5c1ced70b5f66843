-> cellar
=== cellar ===
* [Knock] -> cellar
