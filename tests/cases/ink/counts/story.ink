VAR place = -> room.corner
-> room
=== room ===
- (outer)
- (inner) Room {room}, outer {outer}, inner {inner}, corner {READ_COUNT(place)}, {TURNS_SINCE(place)} turns ago.
* [Corner] -> place
* [Stay] -> inner
* [Out] -> END
= corner
-> inner
